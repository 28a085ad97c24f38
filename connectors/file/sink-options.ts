import { Fault } from '../../lib/component/errors.js'
import type { Parsed, Zod } from '../../lib/component/options.js'
import type { SinkHost } from '../../lib/component/sink.js'
import { rollOption } from './roll.js'

export const sinkOptions = (z: Zod) =>
  z.strictObject({
    to: z.string().regex(/^([^{}*]|\{[^{}]+\})+$/, 'expected a path with no *, and braces only as in {region}'),
    mode: z
      .enum(['replace', 'append'])
      .optional()
      .describe('What the flow must do to a file that is there. A finite one replaces it, and an endless one appends.'),
    roll: rollOption(z).optional().describe('Starts a new file at a size such as 100MB, or an age such as 1h.'),
    maxFiles: z.int().min(1).default(100_000).describe('One more value than this in a {column} fails the run.'),
    instance: z
      .union([z.int().min(0).transform(String), z.string().regex(/^\w[\w.-]*$/)], 'expected letters, digits, . _ or -')
      .optional()
      .describe('Fills {instance}. The default is the lowest number that no running copy has.'),
  })

export type FileOptions = Parsed<ReturnType<typeof sinkOptions>>

/** The source decides between replacing and appending, so a user who expects the other must hear of it. */
export function checkMode({ to, mode, roll }: FileOptions, { endless, note }: SinkHost): void {
  if (endless && mode === 'replace') {
    const hint = 'Leave out mode to add to the file, with roll if it should not grow for ever.'
    throw new Fault('a flow that is endless or resumes cannot replace its files', { hint, path: ['mode'] })
  }
  if (!endless && mode === 'append') {
    const hint = 'Leave out mode to replace the file, or write to another and read both with a glob.'
    throw new Fault('a finite flow writes its files whole, and cannot add to them', { hint, path: ['mode'] })
  }
  if (!endless && roll) note(`${to} is not rolled, as a finite flow writes its files whole`)
}

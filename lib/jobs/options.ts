import { duration, type Parsed, type Zod } from '../component/options.js'
import { validId } from '../plan/outline.js'
import { flowOptions } from '../plan/stage-options.js'

/** A longer timer would fire at once. */
const LONGEST_WAIT = 24 * 86_400_000

const wait = (z: Zod) => duration(z).refine((value) => value <= LONGEST_WAIT, 'expected at most 24d')

export const names = (z: Zod) =>
  z.union([z.string(), z.array(z.string())], 'expected a name or a list of them').transform((given) => [given].flat())

export const values = (z: Zod) => z.record(z.string(), z.unknown())

export const connection = (z: Zod) =>
  z.union([z.string(), z.looseObject({ url: z.string() })], 'expected a connection, or the location of a database')

/** The options that shape the graph, and so cannot be filled from parameters. */
export function outlineOptions(z: Zod) {
  const id = z.union([z.string(), z.int()]).transform(String)
  return z.strictObject({
    id: id
      .refine((text) => validId.test(text), 'may have only letters, digits, _ and -')
      .optional()
      .describe('Names the step in needs, outputs, history and metrics.'),
    label: z.string().optional().describe('Its name on a drawing.'),
    position: z.object({ x: z.number(), y: z.number() }).optional().describe('Its place on a drawing.'),
    needs: z
      .union([id, z.array(id)], 'expected an id or a list of them')
      .optional()
      .describe('The steps that must end first. The default is the step above.'),
    wait: z.boolean().default(true).describe('False lets the next step start at once.'),
    when: z
      .union([z.string(), z.boolean().transform(String)], 'expected a condition')
      .optional()
      .describe('A condition on parameters and outputs. The step is skipped unless it is true.'),
    makes: names(z).default([]).describe('Files and tables that it makes or reshapes without naming them.'),
  })
}

export function attemptOptions(z: Zod) {
  const times = z.int().min(0).max(1000)
  const inFull = z.strictObject({
    times: times.describe('How many more times it is tried.'),
    delay: wait(z).optional().describe('The first wait, which then doubles: 1s by default.'),
    maxDelay: wait(z).optional().describe('The longest wait: 5m by default.'),
  })
  return z.strictObject({
    retry: z
      .union([times, inFull], 'expected a count, or times with delay and maxDelay')
      .default(0)
      .describe('How many more times it is tried. The delay starts at 1s, and doubles up to 5m.'),
    timeout: wait(z)
      .refine((value) => value > 0, 'expected more than 0')
      .optional()
      .describe('How long an attempt may take.'),
  })
}

export type AttemptOptions = Parsed<ReturnType<typeof attemptOptions>>

/** The options of every step, beside those of its kind. */
export const stepOptions = (z: Zod) => outlineOptions(z).extend(attemptOptions(z).shape)

const scheduleOption = (z: Zod) =>
  z.union(
    [
      z.string(),
      z.strictObject({
        cron: z.string().describe('Minute, hour, day, month and weekday.'),
        timeZone: z.string().optional().describe('Such as Europe/Brussels. The default is UTC.'),
      }),
      z.strictObject({ every: z.union([z.number(), z.string()]).describe('An interval, such as 15m.') }),
    ],
    'expected a cron pattern, an interval such as 15m, or cron with timeZone',
  )

/** The top level of a job file. */
export function jobOptions(z: Zod) {
  const ofFlow = flowOptions(z)
  return ofFlow.extend({
    flow: ofFlow.shape.flow.optional().describe('The stages, for a job that is one flow.'),
    steps: z
      .array(z.record(z.string(), z.unknown(), 'expected a step, such as "command: [make, report]"'))
      .min(1)
      .max(1000)
      .optional()
      .describe('What the job does, in place of flow.'),
    state: connection(z).optional().describe('The database for marks and history. The default is in .millrace.'),
    schedule: scheduleOption(z).optional().describe('When run --scheduled starts the job: cron, or an interval.'),
    tasks: values(z).optional().describe('Modules and commands by name, for task steps.'),
  })
}

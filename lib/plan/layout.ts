import { resolve } from 'node:path'
import { loadLayoutReader } from '../catalog.js'
import { checkDeclared, declaredShape } from '../component/declarations.js'
import { type Excerpt, Fault } from '../component/errors.js'
import type { Zod } from '../component/options.js'
import { type Declarations, inOrder } from '../data/declared/declared.js'
import { namesMatching } from '../data/names.js'
import { Faults, faultsIn } from './flow-error.js'
import { validate } from './validate.js'

/** The version of the layout format. A layout that states none is version 1. */
export const LAYOUT_VERSION = 1

type Options = Record<string, unknown>

function layoutShape(z: Zod) {
  const field = z
    .strictObject({ name: z.string('expected a name').min(1, 'expected a name'), ...declaredShape(z) })
    .transform(({ name, ...given }, issues) => ({ name, declared: checkDeclared(given, issues) }))
  const options = z.record(z.string(), z.unknown(), 'expected options, such as "delimiter: tab"').default({})
  return z.strictObject({
    version: z.literal(LAYOUT_VERSION, `this release reads version ${LAYOUT_VERSION}`).optional(),
    input: options,
    output: options,
    fields: z.array(field, 'expected a list of fields').min(1, 'expected at least one field'),
    added: z.array(field).default([]),
  })
}

/** The stage's own `columns` outrank the layout's, property by property. */
function merged(fields: Declarations, own: Declarations): Declarations {
  const all = new Map(inOrder(fields))
  for (const [name, declared] of Object.entries(own)) {
    const [match = name] = namesMatching(name, all.keys())
    all.set(match, { ...all.get(match), ...declared, type: declared.type ?? all.get(match)?.type })
  }
  return Object.fromEntries(all)
}

/** A layout says what a file is like, and never where it is or what becomes of it. */
const notForLayouts = ['from', 'to', 'layout', 'columns', 'mode', 'roll', 'headers', 'auth']

/** Reads the layout that a source or a sink names. Its options lie under the stage's `own`. */
export async function loadLayout(
  own: Options,
  kind: 'source' | 'sink',
  { z, directory }: { z: Zod; directory: string },
) {
  const name = own.layout as string
  const side = kind === 'source' ? 'input' : 'output'
  const read = await loadLayoutReader()
  const { content, locate } = await read(resolve(directory, name), name).catch((thrown) => {
    const { message, details } = Fault.of(thrown)
    throw new Fault(message, { ...details, path: ['layout'] })
  })

  /** Throws again, with the faults that lie in the layout placed there. */
  const placing = (placeOf: (path: readonly PropertyKey[]) => Excerpt | undefined) => (thrown: unknown) => {
    const faults = faultsIn(thrown)
    const placed = ({ message, details }: Fault) =>
      new Fault(message.replace(/\b(fields|added)\.\d+\./, ''), { ...details, excerpt: placeOf(details.path ?? []) })
    throw new Faults(faults.map(placed))
  }

  let layout: ReturnType<ReturnType<typeof layoutShape>['parse']>
  try {
    layout = validate(layoutShape(z), content)
  } catch (thrown) {
    return placing(locate)(thrown)
  }
  const { ...options } = layout[side]
  const stray = notForLayouts.find((option) => option in options)
  if (stray) throw new Fault(`${stray} belongs to the stage, and not to a layout`, { excerpt: locate([side, stray]) })
  if (kind === 'sink' && 'encoding' in options) {
    const fault = new Fault('output is always UTF-8', {
      hint: 'Leave out encoding.',
      excerpt: locate([side, 'encoding']),
    })
    if (!/^utf-?8$/i.test(String(options.encoding))) throw fault
    delete options.encoding
  }

  const fields = new Map<string, Declarations[string]>()
  for (const list of kind === 'source' ? (['fields'] as const) : (['fields', 'added'] as const)) {
    for (const [index, { name, declared }] of layout[list].entries()) {
      const excerpt = locate([list, index, 'name'])
      if (fields.has(name)) throw new Fault(`two fields are named ${name}`, { excerpt })
      fields.set(name, { ...declared, index: fields.size, where: excerpt.where })
    }
  }

  const rethrow = placing(([option]) =>
    typeof option === 'string' && option in options && !(option in own) ? locate([side, option]) : undefined,
  )
  return {
    options,
    rethrow,
    /** Validates the stage's options, and adds the fields to its `columns`. */
    around(validated: () => Options): Options {
      try {
        const all = validated()
        return { ...all, columns: merged(Object.fromEntries(fields), all.columns as Declarations) }
      } catch (thrown) {
        return rethrow(thrown)
      }
    },
  }
}

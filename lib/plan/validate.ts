import type { core, ZodObject } from 'zod'
import { Fault } from '../component/errors.js'
import { suggestName } from '../data/names.js'
import { isPlain } from '../data/texts.js'
import { Faults } from './flow-error.js'

const pathText = (path: readonly PropertyKey[]) => path.map(String).join('.')

function faultsOf(issue: core.$ZodIssue, known: string[], stage: string | undefined): Fault[] {
  const { path } = issue
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => {
      const hint = path.length === 0 ? suggestName(key, known, 'options') : undefined
      return new Fault(`unknown option ${pathText([...path, key])}`, { stage, path: [...path, key], hint })
    })
  }
  if (issue.code === 'invalid_union') {
    // A value that has the shape of one alternative is judged by that one.
    const shaped = issue.errors.filter((issues) => issues.some((each) => each.path.length > 0 || 'keys' in each))
    const inner = shaped.length === 1 ? shaped[0] : []
    const faults = inner.flatMap((each) => faultsOf({ ...each, path: [...path, ...each.path] }, known, stage))
    if (faults.length > 0) return faults
  }
  const what = issue.message
    .replace(/^Invalid (input|option): /, '')
    .replace(', received undefined', ', but is missing')
  return [new Fault(path.length > 0 ? `${pathText(path)}: ${what}` : what, { stage, path })]
}

const schemas = new WeakMap<object, Map<string, ZodObject>>()

/** Makes a schema once for its owner and folder, since making one takes longer than a small flow does. */
export function schemaFor<Shape extends ZodObject>(owner: object, make: () => Shape, directory = ''): Shape {
  const known = schemas.get(owner) ?? new Map()
  if (!known.has(directory)) schemas.set(owner, known.set(directory, make()))
  return known.get(directory)
}

/** zod leaves out a key named `__proto__` without a word. What it has passed on untouched, such as rows, is whole. */
function requireEveryKey<T>(given: unknown, parsed: T, path: string[], stage: string | undefined): T {
  if (given === parsed || !isPlain(given)) return parsed
  if (Object.hasOwn(given, '__proto__') && !Object.hasOwn(Object(parsed), '__proto__')) {
    const hint = 'Choose another. A column of that name can be given one with rename.'
    throw new Fault(`${pathText(path) || 'options'}: __proto__ cannot be a name here`, { stage, path, hint })
  }
  for (const [key, value] of Object.entries(given)) {
    if (isPlain(parsed)) requireEveryKey(value, parsed[key], [...path, key], stage)
  }
  return parsed
}

/** Gives the options with their defaults, or throws every fault in them. */
export function validate<Shape extends ZodObject>(schema: Shape, options: unknown, stage?: string): core.output<Shape> {
  const { data, error } = schema.safeParse(options, { jitless: true })
  if (!error) return requireEveryKey(options, data, [], stage)
  throw new Faults(error.issues.flatMap((issue) => faultsOf(issue, Object.keys(schema.shape), stage)))
}

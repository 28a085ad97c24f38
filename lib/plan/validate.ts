import type { core, ZodObject } from 'zod'
import { Fault } from '../component/errors.js'
import { suggestName } from '../data/names.js'
import { isPlain } from '../data/texts.js'
import { Faults } from './flow-error.js'

const pathText = (path: readonly PropertyKey[]) => path.map(String).join('.')

/** zod's names for kinds of values, as someone who writes a job file knows them. */
const kinds: Record<string, string> = {
  record: 'a mapping',
  object: 'a mapping',
  array: 'a list',
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
}

function inPlainWords(message: string): string {
  const [, expected, received] = /^Invalid input: expected (\w+), received (\w+)$/.exec(message) ?? []
  if (!expected) return message.replace(/^Invalid (input|option): /, '').replaceAll('"|"', '", "')
  const found = received === 'undefined' ? 'but is missing' : `not ${kinds[received] ?? received}`
  return `expected ${kinds[expected] ?? expected}, ${found}`
}

function hintForOption(name: string, schema: ZodObject, stage: string | undefined): string {
  return stage && (name === 'reject' || name === 'error')
    ? `${name} is a port. Read it in another stage, with input: ${stage}.${name}.`
    : suggestName(name, Object.keys(schema.shape), 'options')
}

function faultsOf(issue: core.$ZodIssue, schema: ZodObject, stage: string | undefined): Fault[] {
  const { path } = issue
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => {
      const hint = path.length === 0 ? hintForOption(key, schema, stage) : undefined
      return new Fault(`unknown option ${pathText([...path, key])}`, { stage, path: [...path, key], hint })
    })
  }
  if (issue.code === 'invalid_union') {
    // A value that has the shape of one alternative is judged by that one.
    const shaped = issue.errors.filter((issues) => issues.some((each) => each.path.length > 0 || 'keys' in each))
    const inner = shaped.length === 1 ? shaped[0] : []
    const faults = inner.flatMap((each) => faultsOf({ ...each, path: [...path, ...each.path] }, schema, stage))
    if (faults.length > 0) return faults
  }
  const what = inPlainWords(issue.message)
  // A value of the wrong kind shows that the option was not understood.
  const hint =
    issue.code === 'invalid_type' && path.length === 1 ? schema.shape[String(path[0])]?.description : undefined
  return [new Fault(path.length > 0 ? `${pathText(path)}: ${what}` : what, { stage, path, hint })]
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
  throw new Faults(error.issues.flatMap((issue) => faultsOf(issue, schema, stage)))
}

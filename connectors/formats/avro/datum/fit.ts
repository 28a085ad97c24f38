import { convert, formatValue, typeOfJs } from '../../../../lib/data/convert.js'
import { isRow, type Row } from '../../../../lib/data/objects.js'
import { Problem, quoted } from '../../../../lib/data/problem.js'
import type { Type } from '../../../../lib/data/types.js'
import { allowsNull, DEEPEST, defaultOf, Misfit, orMisfit, type Shape } from '../schema/shape.js'
import { branchNames } from './present.js'

export const missing = new Problem('missing_value', 'there is no value, and the schema does not allow null')

export const strayField = (name: string) =>
  new Problem('unknown_field', `the schema has no field ${name}; add it there, or drop it first`)

const nameOf = ({ leaf, kind, type }: Shape) => type.name ?? leaf?.name ?? kind

const misfit = (value: unknown, from: Type, shapes: Shape[]) =>
  new Misfit(
    new Problem('does_not_fit', `${quoted(formatValue(value, from))} does not fit ${shapes.map(nameOf).join(' or ')}`),
  )

/** A scalar of type `from` in avsc's form for a shape. Throws a `Misfit` sooner than lose or change anything. */
export function fit(shape: Shape, value: unknown, from: Type, depth = 0): unknown {
  const { kind, leaf, parts } = shape
  if (value === null || value === undefined) return orMisfit(allowsNull(shape) ? null : missing)
  if (kind === 'union') return fitUnion(shape, value, from, depth)
  if (leaf) {
    // An empty string is the base64 of no bytes, and not a blank.
    const scalar = orMisfit(convert(value, value === '' && leaf.type === 'bytes' ? 'text' : from, leaf.type))
    if (scalar === null) throw misfit(value, from, [shape])
    return orMisfit(leaf.toStored(scalar))
  }
  if (depth === DEEPEST) throw new Misfit(new Problem('too_deep', `a value nests more than ${DEEPEST} levels deep`))

  const given = from === 'json' ? value : orMisfit(convert(value, from, 'json'))
  const nested = given instanceof Map ? Object.fromEntries(given) : given instanceof Set ? [...given] : given
  if (kind === 'array' && Array.isArray(nested))
    return Array.from(nested, (item, i) => fitPart(parts[0], item, i, depth))
  if (kind === 'record' && isRow(nested)) return fitRecord(shape, nested, depth)
  if (kind !== 'map' || !isRow(nested)) throw misfit(value, from, [shape])
  const entries = Object.entries(nested).filter(([, item]) => item !== undefined)
  if (!entries.every(([key]) => key.isWellFormed())) throw misfit(value, from, [shape])
  return Object.fromEntries(entries.map(([key, item]) => [key, fitPart(parts[0], item, key, depth)]))
}

function fitPart(shape: Shape, value: unknown, key: string | number, depth: number): unknown {
  try {
    return fit(shape, value, 'json', depth + 1)
  } catch (thrown) {
    if (thrown instanceof Misfit) thrown.path.unshift(key)
    throw thrown
  }
}

function fitRecord(shape: Shape, given: Row, depth: number): Row {
  const record: Row = {}
  for (const [i, name] of shape.names.entries()) {
    const value = Object.hasOwn(given, name) ? given[name] : undefined
    const fallback = value === undefined ? defaultOf(shape, i) : undefined
    record[name] = fallback === undefined ? fitPart(shape.parts[i], value, name, depth) : fallback
  }
  const stray = Object.keys(given).find((name) => given[name] !== undefined && !Object.hasOwn(record, name))
  return orMisfit(stray === undefined ? record : strayField(stray))
}

/** The types that suit a value of each type, best first. */
const suitable: Partial<Record<Type, Type[]>> = {
  number: ['int', 'float', 'decimal'],
  int: ['int', 'decimal', 'float'],
  decimal: ['decimal', 'float'],
  date: ['date', 'timestamp'],
  text: ['text', 'date', 'timestamp', 'decimal'],
  untyped: ['text'],
}

/** The branches in the order in which to try them: those of the value's own kind first, and plain text last. */
function branchesFor({ parts }: Shape, value: unknown, from: Type): Shape[] {
  const own = from === 'json' ? typeOfJs(value) : from
  const types = suitable[own] ?? [own]
  const readAs = branchNames.get(value as object)
  function rank({ leaf, kind, type: { branchName } }: Shape): number {
    if (branchName === readAs) return -1
    const type = leaf?.type ?? 'json'
    const place = types.indexOf(type)
    // A float has fewer digits than a double, and a logical type may spell a string in another way.
    if (place >= 0) return place + (kind === 'float' || (type === 'text' && leaf?.name !== kind) ? 0.5 : 0)
    return types.length + (type === 'text' ? 1 : 0)
  }
  // An object that misses its record by one field must not end up as text.
  const isOpen = (part: Shape) => part.kind !== 'null' && !(own === 'json' && rank(part) >= types.length)
  return parts.filter(isOpen).sort((a, b) => rank(a) - rank(b))
}

function fitUnion(shape: Shape, value: unknown, from: Type, depth: number): unknown {
  const branches = branchesFor(shape, value, from)
  for (const branch of branches) {
    try {
      return { [branch.type.branchName as string]: fit(branch, value, from, depth) }
    } catch (thrown) {
      if (!(thrown instanceof Misfit) || branches.length === 1 || thrown.problem.code === 'too_deep') throw thrown
    }
  }
  // Avro's counterpart of a nested value with no schema is its JSON text.
  const [only, other] = shape.parts.filter(({ kind }) => kind !== 'null')
  if (only?.kind === 'string' && !other) return { string: fit(only, value, from, depth) }
  throw misfit(value, from, shape.parts)
}

// The type that both sides of a match are read as.

import { Fault } from '../../lib/component/errors.js'
import type { Input } from '../../lib/component/operator.js'
import type { Column, Schema } from '../../lib/component/schema.js'
import type { Fail } from '../../lib/data/problem.js'
import { read } from '../../lib/data/read.js'
import { isNumeric, type Notation, type Type } from '../../lib/data/types.js'
import type { Rows, Vector } from '../../lib/data/vector.js'
import type { BoundColumn } from '../../lib/expression/scope.js'

/** How one stored column is read for matching. It is plain data. */
export interface Reading {
  name: string
  /** Left out where each cell stands for its own text. */
  type?: Type
  notation?: Notation
  /** A side holds JSON or JavaScript values, so only the cells can tell how they compare. */
  isLoose?: boolean
}

/** Types that mix, narrowest first. */
const families: Type[][] = [
  ['int', 'number', 'decimal', 'float'],
  ['date', 'timestamp'],
]

const isUndeclared = ({ type }: BoundColumn) => type === 'untyped' || type === 'json'

/** A stored column, with the notation that the reference's own sample gives it. */
export const asBound = (column: Column, input: Input): BoundColumn =>
  input.with({ columns: [{ ...column, presumed: false }] }).column(column.name)

/** The type that holds the values of all the typed columns, if any is typed. */
function widest(columns: BoundColumn[]): Type | undefined {
  const typed = columns.filter((column) => !isUndeclared(column))
  if (typed.length === 0) return undefined
  const family = families.find((types) => types.includes(typed[0].type)) ?? [typed[0].type]
  const stranger = typed.find(({ type }) => !family.includes(type))
  if (stranger) {
    const [a, b] = [typed[0], stranger].map(({ name, type }) => `${name} (${type})`)
    throw new Fault(`cannot match ${a} with ${b}`, { hint: 'Declare one type for both in columns, or CAST ours.' })
  }
  return family.findLast((member) => typed.some(({ type }) => type === member))
}

/** Below a function, a key is still typed if the reference holds values of the kind that it had. */
function formerTypeOf({ formerType }: BoundColumn, theirs: BoundColumn): Type | undefined {
  const family = families.find((types) => types.some((type) => type === formerType))
  return theirs.type === 'untyped' && family?.includes(theirs.notation()?.natural ?? 'text') ? formerType : undefined
}

/** Keys are exact text, unless a side is typed. */
function keyType(ours: BoundColumn, theirs: BoundColumn): Type | undefined {
  const type = widest([ours, theirs]) ?? formerTypeOf(ours, theirs)
  if (type === 'text' || ours.type === theirs.type) return undefined
  const other = [ours, theirs].find(isUndeclared)
  // A fraction or a time of day is then no error, but a key that has no match.
  if (other && type === 'int') return 'number'
  if (other && type === 'date' && (other.type === 'json' || other.notation()?.natural === 'timestamp'))
    return 'timestamp'
  return type
}

/** Ranges go by a declared type, or else by the samples. Gives nothing if those show no more than text. */
export function rangeType(columns: BoundColumn[]): Type | undefined {
  const naturals = () => columns.map((column) => column.notation()?.natural)
  const type = widest(columns) ?? naturals().find((natural) => natural && natural !== 'text')
  return type === 'int' ? 'number' : type === 'date' ? 'timestamp' : type
}

/** Settles the notations that reading both sides as `type` takes. */
export function readingOf(ours: BoundColumn, theirs: BoundColumn, type: Type | undefined): Reading {
  if (!type || !isNumeric(type) || type === 'bool') return { name: theirs.name, type }
  return { name: theirs.name, type, notation: notationsOf(ours, theirs) }
}

/** Settling a notation may refuse a file, so for loose keys that is done only on a sign that it matters. */
export function keyReading(ours: BoundColumn, theirs: BoundColumn, spellingMatters: boolean): Reading {
  const type = keyType(ours, theirs)
  if (type || (ours.type !== 'json' && theirs.type !== 'json')) return readingOf(ours, theirs, type)
  return { name: theirs.name, isLoose: true, notation: spellingMatters ? notationsOf(ours, theirs) : undefined }
}

/** Has both settled, and gives theirs. */
function notationsOf(ours: BoundColumn, theirs: BoundColumn): Notation | undefined {
  ours.notation()
  return theirs.notation()
}

/** Whether a source's options say how its numbers or dates are written. */
export const tellsNotation = ({ notation }: Schema): boolean =>
  Boolean(notation?.dateOrder) || notation?.decimal === '.' || notation?.decimal === ','

export const withNotation = (vector: Vector, notation: Notation | undefined): Vector =>
  notation && vector.kind === 'spans' ? { ...vector, notation } : vector

export const readAs = (vector: Vector, type: Type | undefined, rows: Rows, size: number, fail: Fail): Vector =>
  type ? read(vector, type, rows, size, fail) : vector

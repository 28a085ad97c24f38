import type { Decimal } from './decimal.js'
import type { Whole } from './whole.js'

/** The types that a column can be declared with. */
export const declarableTypes = [
  'text',
  'int',
  'decimal',
  'float',
  'bool',
  'date',
  'timestamp',
  'bytes',
  'json',
] as const

export type DeclarableType = (typeof declarableTypes)[number]

/** How one value of each type is held inside the engine. */
export interface Scalars {
  text: string
  int: Whole
  decimal: Decimal
  float: number
  bool: boolean
  /** Days since 1970-01-01. */
  date: number
  /** Microseconds since 1970-01-01T00:00:00Z. */
  timestamp: Whole
  bytes: Uint8Array
  /** Whatever JavaScript or a JSON record supplied, so the kind of value may change from row to row. */
  json: unknown
  /** Text from a file that declares no types. Each use decides how to read it, and an empty one is blank. */
  untyped: string
  /** As exact as `decimal`, but computed from values that JavaScript knows as numbers, so it gets a number back. */
  number: Decimal
}

export type Type = keyof Scalars

/** The types that are held in a `Float64Array`. */
export type NumericType = 'int' | 'decimal' | 'number' | 'float' | 'bool' | 'date' | 'timestamp'

const numericTypes: ReadonlySet<Type> = new Set(['int', 'decimal', 'number', 'float', 'bool', 'date', 'timestamp'])

export const isNumeric = (type: Type): type is NumericType => numericTypes.has(type)

export const isMoment = (type: string | undefined): boolean => type === 'date' || type === 'timestamp'

export const isScaled = (type: Type): type is 'decimal' | 'number' => type === 'decimal' || type === 'number'

/**
 * The mark before a number's fraction. `.` and `,` allow the other one between thousands. The last two stand for a
 * column that has shown no mark yet: `plain` takes a point and no comma, `either` any number with only one reading.
 */
export type DecimalMark = '.' | ',' | 'plain' | 'either'

export type DateOrder = 'dmy' | 'mdy'

/** What an untyped column holds, going by its sample. `int` does not rule out a later fraction. */
export type NaturalType = 'int' | 'decimal' | 'date' | 'timestamp' | 'text'

/** How the text of an untyped column is read. It is settled once per source, and travels with the column's vectors. */
export interface Notation {
  natural: NaturalType
  /** Some sampled values were not of the natural type. For text: the sample leaves room for numbers or dates. */
  mixed: boolean
  decimal: DecimalMark
  dateOrder?: DateOrder
  /** The sample had no value, and the rows after it cannot be looked at beforehand. */
  unseen?: boolean
  /** Its numbers are stored as numbers, though some are padded, grouped or have an exponent. */
  dressed?: boolean
}

export const plainNotation: Notation = { natural: 'text', mixed: false, decimal: 'plain' }

import { FIRST_DAY, formatDate, formatTimestamp, LAST_DAY, splitTimestamp, timestampOf } from './calendar.js'
import { type Decimal, decimalOfFloat, floatOf, formatDecimal, wholeOf } from './decimal.js'
import { formatJson, isInvalidDate, parseJson } from './json.js'
import { parseDate } from './parse-date.js'
import { parseNumber } from './parse-number.js'
import { Problem, quoted } from './problem.js'
import { isNumeric, isScaled, type Notation, plainNotation, type Scalars, type Type } from './types.js'
import { fitsInt64, multiply, narrow, type Whole } from './whole.js'

export const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)

const same = <T>(value: T) => value

const formatters: { [T in Type]: (value: Scalars[T]) => string } = {
  text: same,
  untyped: same,
  int: String,
  float: String,
  bool: String,
  decimal: formatDecimal,
  number: formatDecimal,
  date: formatDate,
  timestamp: formatTimestamp,
  bytes: (value) => bufferOf(value).toString('base64'),
  json(value) {
    if (typeof value === 'string') return value
    if (isInvalidDate(value)) return String(value)
    const type = typeOfJs(value)
    if (type === 'json') return formatJson(value)
    return typeof value === 'object' ? formatValue(scalarOfJs(value), type) : String(value)
  },
}

/** The one text form of a value, which reads back as the same value. */
export const formatValue = (value: unknown, type: Type): string => formatters[type](value as never)

const javaScriptViews: { [T in Type]: (value: Scalars[T]) => unknown } = {
  text: same,
  untyped: same,
  int: same,
  float: same,
  bool: same,
  json: same,
  decimal: formatDecimal,
  number: (value) => wholeOf(value) ?? floatOf(value),
  date: formatDate,
  timestamp(value) {
    const { days, micros } = splitTimestamp(value)
    return new Date(days * 86_400_000 + Math.floor(micros / 1000))
  },
  // A copy, so that a user who keeps or changes it touches no chunk.
  bytes: (value) => Buffer.from(value),
}

/** A value as JavaScript sees it. */
export const toJs = (value: unknown, type: Type): unknown => javaScriptViews[type](value as never)

/** The type that a JavaScript value counts as. */
export function typeOfJs(value: unknown): Type {
  if (typeof value === 'string') return 'text'
  if (typeof value === 'number') return Number.isFinite(value) ? 'number' : 'float'
  if (typeof value === 'bigint') return 'number'
  if (typeof value === 'boolean') return 'bool'
  if (value instanceof Date) return isInvalidDate(value) ? 'json' : 'timestamp'
  return value instanceof Uint8Array ? 'bytes' : 'json'
}

/** A JavaScript value as a scalar of `typeOfJs(value)`. */
export function scalarOfJs(value: unknown): unknown {
  if (typeof value === 'number') return decimalOfFloat(value) ?? value
  if (typeof value === 'bigint') return { units: narrow(value), scale: 0 }
  return value instanceof Date && !isInvalidDate(value) ? multiply(value.getTime(), 1000) : value
}

const nouns: Record<Type, string> = {
  text: 'text',
  untyped: 'text',
  int: 'a whole number',
  decimal: 'a number',
  number: 'a number',
  float: 'a number',
  bool: 'true or false',
  date: 'a date',
  timestamp: 'a timestamp',
  bytes: 'base64',
  json: 'JSON',
}

const misfit = (text: string, type: Type) => new Problem('wrong_type', `${quoted(text)} is not ${nouns[type]}`)

const truths = new Map<string, boolean>([
  ...['true', 't', 'yes', 'y', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'f', 'no', 'n', 'off', '0'].map((word) => [word, false] as const),
])

function fromDecimal(value: Decimal, to: Type): unknown {
  if (isScaled(to)) return value
  if (to === 'float') return floatOf(value)
  const units = wholeOf(value)
  if (to === 'bool' && (units === 0 || units === 1)) return units === 1
  if (to !== 'int' || units === undefined) return misfit(formatDecimal(value), to)
  return fitsInt64(units) ? units : new Problem('out_of_range', `${quoted(String(units))} does not fit in 64 bits`)
}

function fromTimestamp(value: Whole, to: Type): unknown {
  const { days, micros } = splitTimestamp(value)
  if (days < FIRST_DAY || days > LAST_DAY) return new Problem('out_of_range', 'the year is not between 1 and 9999')
  if (to === 'timestamp') return value
  if (to !== 'date') return misfit(formatTimestamp(value), to)
  if (micros === 0) return days
  const advice = 'declare its column as timestamp, or CAST it'
  return new Problem('not_a_date', `${quoted(formatTimestamp(value))} has a time of day; ${advice}`)
}

function fromText(text: string, to: Type, notation: Notation): unknown {
  if (to === 'bool') return truths.get(text.trim().toLowerCase()) ?? misfit(text, to)
  if (to === 'bytes') return /^[\w+/-]*={0,2}$/.test(text) ? Buffer.from(text, 'base64') : misfit(text, to)
  if (to === 'json') {
    try {
      return parseJson(text)
    } catch {
      return misfit(text, to)
    }
  }
  if (to === 'date' || to === 'timestamp') {
    const read = parseDate(text, notation.dateOrder)
    return read instanceof Problem ? read : fromTimestamp(timestampOf(read.days, read.micros), to)
  }
  if (to === 'float' && /^\s*(nan|[-+]?inf(inity)?)\s*$/i.test(text)) {
    return /nan/i.test(text) ? Number.NaN : (text.includes('-') ? -1 : 1) * Number.POSITIVE_INFINITY
  }
  const read = parseNumber(text, notation.decimal)
  return read instanceof Problem ? read : fromDecimal(read, to)
}

/**
 * Gives a non-null value as another type, or a `Problem` where that would change or lose anything but the digits that
 * a float cannot hold. An untyped blank gives null, except as text.
 */
export function convert(value: unknown, from: Type, to: Type, notation = plainNotation): unknown {
  if (from === to) return value
  if (to === 'text' || to === 'untyped') return formatValue(value, from)
  if (from === 'text' || from === 'untyped') {
    const text = value as string
    const blank = from === 'untyped' && (isNumeric(to) ? text.trim() : text) === ''
    return blank ? null : fromText(text, to, notation)
  }
  if (to === 'json') return toJs(value, from === 'decimal' ? 'number' : from)
  switch (from) {
    case 'json': {
      if (to === 'float' && typeof value === 'number') return value
      const type = typeOfJs(value)
      if (type === 'json') return misfit(formatJson(value), to)
      return convert(scalarOfJs(value), type === 'text' ? 'untyped' : type, to, notation)
    }
    case 'int':
      return fromDecimal({ units: value as Whole, scale: 0 }, to)
    case 'decimal':
    case 'number':
      return fromDecimal(value as Decimal, to)
    case 'float': {
      const exact = decimalOfFloat(value as number)
      return exact ? fromDecimal(exact, to) : misfit(String(value), to)
    }
    case 'date':
      return fromTimestamp(timestampOf(value as number), to)
    case 'timestamp':
      return fromTimestamp(value as Whole, to)
    default:
      return misfit(formatValue(value, from), to)
  }
}

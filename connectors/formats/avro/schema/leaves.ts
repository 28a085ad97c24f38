import { FIRST_DAY, formatTimestamp, isInYears, LAST_DAY } from '../../../../lib/data/calendar.js'
import { bufferOf, convert } from '../../../../lib/data/convert.js'
import { type Decimal, formatDecimal, MAX_DIGITS, unitsAt, wholeOf } from '../../../../lib/data/decimal.js'
import { formatJson } from '../../../../lib/data/json.js'
import { Problem, quoted } from '../../../../lib/data/problem.js'
import type { DeclarableType, Scalars } from '../../../../lib/data/types.js'
import * as whole from '../../../../lib/data/whole.js'

/** How a value with no parts goes between what avsc reads and writes, and a scalar. Either way may give a `Problem`. */
export interface Leaf {
  /** The name of its logical type, or else of its Avro type. */
  name: string
  type: DeclarableType
  toScalar(stored: unknown): unknown
  toStored(scalar: unknown): unknown
}

/** The attributes of a schema, as its JSON has them. */
export type Attributes = Record<string, unknown>

type Maker = (json: Attributes) => Omit<Leaf, 'name'> | undefined

const same = (value: unknown) => value

const leaf = <T extends DeclarableType, Stored>(
  type: T,
  toScalar: (stored: Stored) => unknown = same,
  toStored: (scalar: Scalars[T]) => unknown = same,
) => ({ type, toScalar, toStored }) as Omit<Leaf, 'name'>

export const misfit = (value: unknown, target: string) =>
  new Problem('does_not_fit', `${quoted(String(value))} does not fit ${target}`)

const unusable = (value: unknown, what: string) =>
  new Problem('out_of_range', `${value} is not ${what}; to read it as a number, give a schema without the logical type`)

const utf8 = (text: string) =>
  text.isWellFormed() ? text : new Problem('bad_encoding', 'the text has half a surrogate pair')

function enumLeaf({ symbols }: Attributes) {
  const known = new Set(symbols as string[])
  const target = `an enum of ${[...known].slice(0, 20).join(', ')}${known.size > 20 ? ' and more' : ''}`
  return leaf('text', same, (text) => (known.has(text) ? text : misfit(text, target)))
}

const plainLeaves: Record<string, Maker> = {
  boolean: () => leaf('bool'),
  int: () => leaf('int', same, (value) => (value >= -(2 ** 31) && value < 2 ** 31 ? value : misfit(value, 'an int'))),
  long: () => leaf('int'),
  float: () =>
    leaf('float', same, (value) =>
      Number.isFinite(value) && !Number.isFinite(Math.fround(value)) ? misfit(value, 'a float') : value,
    ),
  double: () => leaf('float'),
  string: () => leaf('text', same, utf8),
  bytes: () => leaf('bytes', same, bufferOf),
  enum: enumLeaf,
  fixed: ({ size }) =>
    leaf('bytes', same, (bytes) =>
      bytes.length === size ? bufferOf(bytes) : misfit(bufferOf(bytes).toString('base64'), `a fixed of ${size} bytes`),
    ),
}

/** No decimal within `MAX_DIGITS` on both sides of its point needs more. */
const LONGEST_DECIMAL_BYTES = 1000

/** Two's complement, with the highest byte first. */
function unitsOfBytes(bytes: Buffer): whole.Whole {
  return bytes.length === 0 ? 0 : whole.narrow(BigInt.asIntN(8 * bytes.length, BigInt(`0x${bytes.toString('hex')}`)))
}

function bytesOfUnits(units: bigint, size: number | undefined): Buffer | undefined {
  const needed = ((units < 0n ? ~units : units).toString(2).length >> 3) + 1
  const length = size ?? needed
  const digits = BigInt.asUintN(8 * length, units).toString(16)
  return needed > length ? undefined : Buffer.from(digits.padStart(2 * length, '0'), 'hex')
}

function decimalLeaf(json: Attributes) {
  const { precision, scale = 0, size } = json as { precision: number; scale?: number; size?: number }
  if (!Number.isInteger(precision) || !Number.isInteger(scale) || scale < 0 || scale > precision) return undefined
  if (precision < 1 || scale > MAX_DIGITS || (size ?? 0) > LONGEST_DECIMAL_BYTES) return undefined
  const bound = whole.powerOfTen(Math.min(precision, 2 * MAX_DIGITS))
  const tooLong = new Problem('out_of_range', `a decimal is longer than ${LONGEST_DECIMAL_BYTES} bytes`)
  const toScalar = (bytes: Buffer) =>
    bytes.length > LONGEST_DECIMAL_BYTES ? tooLong : { units: unitsOfBytes(bytes), scale }
  return leaf('decimal', toScalar, (value: Decimal) => {
    const units = value.scale > scale ? wholeOf({ ...value, scale: value.scale - scale }) : unitsAt(value, scale)
    const fits = units !== undefined && units < bound && units > -bound
    const bytes = fits ? bytesOfUnits(BigInt(units), json.type === 'fixed' ? size : undefined) : undefined
    return bytes ?? misfit(formatDecimal(value), `a decimal of ${precision} digits, ${scale} of them after the point`)
  })
}

const timestampLeaf = (micros: number) => () =>
  leaf(
    'timestamp',
    (count: whole.Whole) => {
      const moment = whole.multiply(count, micros)
      return isInYears(moment) ? moment : unusable(count, 'a time in the years 1 to 9999')
    },
    (moment) =>
      whole.remainder(moment, micros) === 0
        ? whole.quotient(moment, micros)
        : misfit(formatTimestamp(moment), 'a timestamp in milliseconds'),
  )

/** Splits a count of tiny units into whole seconds and the digits after the point. */
function splitSeconds(count: whole.Whole, digits: number): [clock: string, fraction: string] {
  const unit = 10 ** digits
  const fraction = (Number(whole.remainder(count, unit)) + unit) % unit
  const seconds = Number(whole.quotient(whole.subtract(count, fraction), unit))
  return [new Date(1000 * seconds).toISOString().slice(0, 19), String(fraction).padStart(digits, '0')]
}

/** A timestamp stops at microseconds, so nanoseconds are text, which keeps them and sorts rightly. */
const nanosLeaf = (zone: string) => () =>
  leaf(
    'text',
    (count: whole.Whole) => splitSeconds(count, 9).join('.') + zone,
    (text) => {
      const [, micros = text, nanos = '', rest = ''] = /^(.*:\d\d\.\d{6})(\d{1,3})(.*)$/.exec(text) ?? []
      const moment = convert(micros + rest, 'text', 'timestamp')
      if (moment instanceof Problem) return moment
      const count = whole.add(whole.multiply(moment as whole.Whole, 1000), Number(nanos.padEnd(3, '0')))
      return whole.fitsInt64(count) ? count : misfit(text, 'a timestamp in nanoseconds')
    },
  )

const timeLeaf = (digits: number) => () =>
  leaf(
    'text',
    (count: whole.Whole) =>
      count >= 0 && count < 86_400 * 10 ** digits
        ? splitSeconds(count, digits).join('.').slice(11)
        : unusable(count, 'a time of day'),
    (text) => {
      const parts = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.(\d{1,9}?)0*)?)?$/.exec(text)
      const [, hours, minutes, seconds = 0, fraction = ''] = parts ?? []
      if (!parts || fraction.length > digits)
        return misfit(text, `a time of day such as 13:05:00.${'0'.repeat(digits)}`)
      return ((+hours * 60 + +minutes) * 60 + +seconds) * 10 ** digits + Number(fraction.padEnd(digits, '0'))
    },
  )

const isUuid = (text: string) => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)

const fixedUuid = leaf(
  'text',
  (bytes: Buffer) => bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
  (text) => (isUuid(text) ? Buffer.from(text.replaceAll('-', ''), 'hex') : misfit(text, 'a uuid')),
)

const durationParts = ['months', 'days', 'milliseconds']

const duration = leaf(
  'json',
  (bytes: Buffer) => Object.fromEntries(durationParts.map((part, i) => [part, bytes.readUInt32LE(4 * i)])),
  (value) => {
    const counts = durationParts.map((part) => Object(value)[part])
    const fits = Object.keys(Object(value)).length === 3 && counts.every((n) => typeof n === 'number' && n === n >>> 0)
    if (!fits) return misfit(formatJson(value), `a duration of ${durationParts.join(', ')}`)
    const bytes = Buffer.alloc(12)
    for (const [i, count] of counts.entries()) bytes.writeUInt32LE(count, 4 * i)
    return bytes
  },
)

/** By logical type and the type beneath it. */
const logicalLeaves: Record<string, Maker> = {
  'decimal bytes': decimalLeaf,
  'decimal fixed': decimalLeaf,
  'date int': () =>
    leaf('date', (day: number) =>
      day >= FIRST_DAY && day <= LAST_DAY ? day : unusable(day, 'a day in the years 1 to 9999'),
    ),
  'time-millis int': timeLeaf(3),
  'time-micros long': timeLeaf(6),
  'timestamp-millis long': timestampLeaf(1000),
  'timestamp-micros long': timestampLeaf(1),
  'timestamp-nanos long': nanosLeaf('Z'),
  'local-timestamp-millis long': timestampLeaf(1000),
  'local-timestamp-micros long': timestampLeaf(1),
  'local-timestamp-nanos long': nanosLeaf(''),
  'uuid string': () => leaf('text', same, (text) => (isUuid(text) ? text : misfit(text, 'a uuid'))),
  'uuid fixed': ({ size }) => (size === 16 ? fixedUuid : undefined),
  'duration fixed': ({ size }) => (size === 12 ? duration : undefined),
  // Millrace's own, for nested data that has no schema. Other readers see a string.
  'json string': () => leaf('json', (text: string) => convert(text, 'text', 'json'), formatJson),
}

/** As Avro's specification says, a logical type that is unknown or invalid leaves the type beneath it. */
export function leafOf(kind: string, json: Attributes): Leaf | undefined {
  const logical = logicalLeaves[`${json.logicalType} ${kind}`]?.(json)
  if (logical) return { name: String(json.logicalType), ...logical }
  const plain = plainLeaves[kind]?.(json)
  return plain && { name: kind, ...plain }
}

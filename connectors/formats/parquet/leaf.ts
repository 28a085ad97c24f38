import type { ParquetType, SchemaElement } from 'hyparquet'
import { parseFloat16 } from 'hyparquet/src/convert.js'
import { Fault } from '../../../lib/component/errors.js'
import { FIRST_DAY, formatTimestamp, isInYears, LAST_DAY } from '../../../lib/data/calendar.js'
import type { Decimal } from '../../../lib/data/decimal.js'
import { Problem } from '../../../lib/data/problem.js'
import * as whole from '../../../lib/data/whole.js'
import { type Attributes, type Leaf as AvroLeaf, leafOf as avroLeaf, misfit } from '../avro/schema/leaves.js'

/** How a value goes between a scalar and its stored form: a `Whole`, a float, a boolean, a string or a `Buffer`. */
export interface Leaf extends Omit<AvroLeaf, 'name'> {
  physical: ParquetType
  /** The bytes of one value, or 0 where each has its length before it. A boolean is spread to a byte. */
  width: number
  unsigned?: boolean
  /** It is stored as UTF-8. */
  isText?: boolean
  /** A stored integer from `min` to `max`, times `factor`, is the scalar or a decimal's units. Loops take these alone. */
  plain?: { min: number; max: number; factor: number }
  decimal?: { precision: number; scale: number }
}

type Meaning = Omit<Leaf, 'physical' | 'width'>

const SAFE = Number.MAX_SAFE_INTEGER
const widths = { BOOLEAN: 1, INT32: 4, INT64: 8, INT96: 12, FLOAT: 4, DOUBLE: 8, BYTE_ARRAY: 0 }

/** The two formats have most of their logical types in common. */
const asInAvro = (kind: string, logicalType?: string, more?: Attributes) =>
  avroLeaf(kind, { type: kind, logicalType, ...more }) as AvroLeaf

const outsideYears = new Problem('out_of_range', 'the year is not between 1 and 9999')

function integer(bits: number, unsigned: boolean): Meaning {
  const end = 1n << BigInt(unsigned ? bits : bits - 1)
  const first = unsigned ? 0n : -end
  const plain = { min: Math.max(Number(first), -SAFE), max: Math.min(Number(end - 1n), SAFE), factor: 1 }
  const toStored = (value: whole.Whole) => (value >= first && value < end ? value : misfit(value, `${bits} bits`))
  // The upper half of an unsigned long is past any int.
  if (unsigned && bits === 64) return { ...decimal(20, 0, 'INT64'), unsigned, plain }
  return { type: 'int', unsigned, plain, toScalar: (value) => value, toStored } as Meaning
}

function decimal(precision: number, scale: number, physical: ParquetType, size?: number): Meaning {
  const inBytes = asInAvro(size ? 'fixed' : 'bytes', 'decimal', { precision, scale, size })
  if (inBytes.type !== 'decimal') throw new Fault(`a decimal of ${precision} digits and scale ${scale} is not valid`)
  const max = Math.min(10 ** precision - 1, SAFE)
  const common = { type: 'decimal', decimal: { precision, scale }, plain: { min: -max, max, factor: 1 } } as const
  if (physical === 'BYTE_ARRAY') return { ...inBytes, ...common, plain: undefined }
  if (size) return { ...inBytes, ...common }
  return {
    ...common,
    toScalar: (units) => ({ units, scale }),
    toStored(value) {
      const bytes = inBytes.toStored(value)
      return bytes instanceof Problem ? bytes : (inBytes.toScalar(bytes) as Decimal).units
    },
  }
}

const date: Meaning = {
  ...asInAvro('int', 'date'),
  plain: { min: FIRST_DAY, max: LAST_DAY, factor: 1 },
  toScalar: (day) => ((day as number) >= FIRST_DAY && (day as number) <= LAST_DAY ? day : outsideYears),
}

function timestamp(unit: 'millis' | 'micros'): Meaning {
  const factor = unit === 'millis' ? 1000 : 1
  const max = Math.floor(SAFE / factor)
  const toScalar = (count: unknown) => {
    const moment = whole.multiply(count as whole.Whole, factor)
    return isInYears(moment) ? moment : outsideYears
  }
  return { ...asInAvro('long', `timestamp-${unit}`), plain: { min: -max, max, factor }, toScalar }
}

export const TOO_FINE = 'finer_than_microseconds'

/** A timestamp stops at microseconds, and text keeps the three digits after them. */
function nanoseconds(asText: boolean, isUtc: boolean): Meaning {
  const text = asInAvro('long', isUtc ? 'timestamp-nanos' : 'local-timestamp-nanos')
  const toScalar = (stored: unknown) => {
    const count = stored as whole.Whole
    const moment = whole.quotient(count, 1000)
    if (!isInYears(moment)) return outsideYears
    if (asText) return text.toScalar(count)
    if (whole.remainder(count, 1000) === 0) return moment
    const advice = "to keep it, declare the column as text under the source's columns"
    return new Problem(TOO_FINE, `${text.toScalar(count)} is finer than a timestamp's microseconds; ${advice}`)
  }
  const toStored = (moment: unknown) => text.toStored(asText ? moment : formatTimestamp(moment as whole.Whole))
  return { type: asText ? 'text' : 'timestamp', toScalar, toStored }
}

function timeOfDay(unit: string): Meaning {
  if (unit === 'MILLIS') return asInAvro('int', 'time-millis')
  const micros = asInAvro('long', 'time-micros')
  if (unit === 'MICROS') return micros
  return {
    type: 'text',
    toScalar(count) {
      const text = micros.toScalar(Math.floor(Number(count) / 1000))
      return text instanceof Problem ? text : text + String(Number(count) % 1000).padStart(3, '0')
    },
    toStored(text) {
      const count = micros.toStored((text as string).slice(0, -3))
      return count instanceof Problem ? count : 1000 * (count as number) + Number((text as string).slice(-3))
    },
  }
}

/** Old writers give only a converted type, whose name holds the unit or the width. */
function annotationOf({ logical_type: logical, converted_type: converted = 'UTF8', ...element }: SchemaElement) {
  const [, name, detail] = /^([A-Z0-9]+?)(?:_(\w+))?$/.exec(converted) as RegExpExecArray
  const older = { type: name, unit: detail, bitWidth: Number(detail), isSigned: name !== 'UINT', isAdjustedToUTC: true }
  return { ...older, precision: element.precision ?? 0, scale: element.scale ?? 0, ...logical }
}

function meaningOf(element: SchemaElement, physical: ParquetType, nanosAsText: boolean): Meaning {
  const { type_length: size } = element
  const isAnnotated = element.converted_type ?? element.logical_type?.type
  const { type, unit, bitWidth, isSigned, isAdjustedToUTC, precision, scale } = annotationOf(element)
  const fixedSize = physical === 'FIXED_LEN_BYTE_ARRAY' ? size : undefined
  if (type === 'DECIMAL') return decimal(precision, scale, physical, fixedSize)
  switch (`${isAnnotated ? type : ''} ${physical}`) {
    case 'UTF8 BYTE_ARRAY':
    case 'STRING BYTE_ARRAY':
    case 'ENUM BYTE_ARRAY':
      return { ...asInAvro('string'), isText: true }
    case 'JSON BYTE_ARRAY':
      return { ...asInAvro('string', 'json'), isText: true }
    case 'DATE INT32':
      return date
    case 'TIME INT32':
    case 'TIME INT64':
      return timeOfDay(unit)
    case 'TIMESTAMP INT64':
      if (unit === 'NANOS') return nanoseconds(nanosAsText, isAdjustedToUTC)
      return timestamp(unit === 'MILLIS' ? 'millis' : 'micros')
    case 'UUID FIXED_LEN_BYTE_ARRAY':
      return asInAvro('fixed', 'uuid', { size })
    case 'INTERVAL FIXED_LEN_BYTE_ARRAY':
      return asInAvro('fixed', 'duration', { size })
    case 'FLOAT16 FIXED_LEN_BYTE_ARRAY':
      return { ...asInAvro('float'), toScalar: (bytes) => parseFloat16(bytes as Uint8Array) }
  }
  if (physical === 'INT96') return nanoseconds(nanosAsText, true)
  if (physical === 'INT32' || physical === 'INT64') return integer(bitWidth || 8 * widths[physical], !isSigned)
  if (physical === 'FIXED_LEN_BYTE_ARRAY') return asInAvro('fixed', undefined, { size })
  return asInAvro(physical === 'BYTE_ARRAY' ? 'bytes' : physical.toLowerCase())
}

export function leafOf(element: SchemaElement, nanosAsText: boolean): Leaf {
  const { type: physical, type_length: size = 0, name } = element
  if (!physical || (physical === 'FIXED_LEN_BYTE_ARRAY' && size < 1)) throw new Error(`${name} has no valid type`)
  const width = physical === 'FIXED_LEN_BYTE_ARRAY' ? size : widths[physical]
  return { ...meaningOf(element, physical, nanosAsText), physical, width }
}

export const hasNanoseconds = ({ type, logical_type: logical }: SchemaElement): boolean =>
  type === 'INT96' || (logical?.type === 'TIMESTAMP' && logical.unit === 'NANOS')

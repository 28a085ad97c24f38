import type { SchemaElement } from 'hyparquet'
import type { Column, Stored } from '../../../../lib/component/schema.js'
import { isScaled } from '../../../../lib/data/types.js'
import type { Field } from '../shape.js'

type Element = Omit<SchemaElement, 'name'>

const LONG_DIGITS = 18
/** The most that Spark, DuckDB and most databases take. */
const USUAL_PRECISION = 38

const moment = (unit: 'MICROS' | 'NANOS'): Element => ({
  type: 'INT64',
  converted_type: unit === 'MICROS' ? 'TIMESTAMP_MICROS' : undefined,
  logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit },
})

const elements: Record<Exclude<Stored['type'], 'decimal'>, Element> = {
  text: { type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } },
  json: { type: 'BYTE_ARRAY', converted_type: 'JSON', logical_type: { type: 'JSON' } },
  bytes: { type: 'BYTE_ARRAY' },
  int: { type: 'INT64' },
  float: { type: 'DOUBLE' },
  bool: { type: 'BOOLEAN' },
  date: { type: 'INT32', converted_type: 'DATE', logical_type: { type: 'DATE' } },
  timestamp: moment('MICROS'),
}

/** The precision is the most that its bytes hold, so that files of the same columns tend to have the same schema. */
function decimal({ digits = USUAL_PRECISION - LONG_DIGITS, scale = LONG_DIGITS }: Stored): Element {
  const isLong = digits + scale <= LONG_DIGITS
  const precision = isLong ? LONG_DIGITS : Math.max(digits + scale, USUAL_PRECISION)
  const bytes = { type: 'FIXED_LEN_BYTE_ARRAY', type_length: Math.ceil((precision * Math.log2(10) + 1) / 8) } as const
  const annotation = { converted_type: 'DECIMAL', logical_type: { type: 'DECIMAL', precision, scale } } as const
  return { ...(isLong ? { type: 'INT64' } : bytes), ...annotation, precision, scale }
}

/** INT96 is obsolete, and few programs read half floats. */
function modern(element: SchemaElement, nanosAsText: boolean): SchemaElement {
  const { name, repetition_type } = element
  if (element.type === 'INT96') return { name, repetition_type, ...moment(nanosAsText ? 'NANOS' : 'MICROS') }
  if (element.logical_type?.type === 'FLOAT16') return { name, repetition_type, type: 'FLOAT' }
  if (element.logical_type?.type === 'INTEGER') {
    // The library writes this logical type in a way that Arrow refuses, and the converted type says the same.
    const { isSigned, bitWidth } = element.logical_type
    const converted_type = `${isSigned ? 'INT' : 'UINT'}_${bitWidth}` as SchemaElement['converted_type']
    return { name, repetition_type, type: element.type, converted_type }
  }
  return { ...element, field_id: undefined }
}

/** The field that a column was read from, unless user code may have changed its values since. */
export const fieldReadAs = ({ parquet, formerType, type }: Column): Field | undefined =>
  !formerType && parquet?.stored.type === type ? (parquet.field as Field) : undefined

export const storedOf = ({ stored, type }: Column): Stored =>
  stored ?? { type: type === 'untyped' ? 'text' : isScaled(type) ? 'decimal' : type }

/** A column from Parquet keeps its type. Every column may be null. */
export function fieldOf(column: Column): Field {
  const { name } = column
  const read = fieldReadAs(column)
  if (read) {
    const [top, ...inner] = read.elements.map((element) => modern(element, read.nanosAsText))
    const repetition_type = top.repetition_type === 'REPEATED' ? 'REPEATED' : 'OPTIONAL'
    return { ...read, elements: [{ ...top, name, repetition_type }, ...inner] }
  }
  const stored = storedOf(column)
  const element = stored.type === 'decimal' ? decimal(stored) : elements[stored.type]
  return { elements: [{ ...element, name, repetition_type: 'OPTIONAL' }], nanosAsText: false }
}

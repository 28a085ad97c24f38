import { Fault, messageOf } from '../../../../lib/component/errors.js'
import type { Column } from '../../../../lib/component/schema.js'
import { parseJson } from '../../../../lib/data/json.js'
import type { DeclarableType } from '../../../../lib/data/types.js'
import { cache } from '../../../../lib/expression/cache.js'
import { parseType } from './avsc.js'
import type { Attributes } from './leaves.js'
import { fieldsJsonOf, type Shape, shapeOf } from './shape.js'

const LONGEST_SCHEMA = 4 << 20
const MOST_CACHED_SCHEMAS = 256

/** The attribute of a field that keeps its column's name, where that is no Avro name. */
export const COLUMN_NAME = 'millrace.column'

/** A field of the outermost record. Any other kind of schema counts as a record with the one field `value`. */
export interface Field {
  name: string
  column: string
  type: DeclarableType
  json: Attributes
  shape: Shape
  /** In a union of null and one other type, the place of null; otherwise -1. */
  nullBranch: number
  /** That other type, or else `shape`. */
  inner: Shape
}

export interface AvroSchema {
  text: string
  shape: Shape
  fields: Field[]
}

function fieldOf(json: Attributes, shape: Shape, column: string): Field {
  const isPair = shape.kind === 'union' && shape.parts.length === 2
  const nullBranch = isPair ? shape.parts.findIndex(({ kind }) => kind === 'null') : -1
  const inner = nullBranch < 0 ? shape : shape.parts[1 - nullBranch]
  return { name: json.name as string, column, type: inner.leaf?.type ?? 'json', json, shape, nullBranch, inner }
}

function fieldsOf(shape: Shape): Field[] {
  if (shape.kind !== 'record') return [fieldOf({ name: 'value' }, shape, 'value')]
  const fields = fieldsJsonOf(shape)
  const wanted = fields.map((field) => String(field[COLUMN_NAME] ?? field.name))
  const columns = new Set(wanted).size === wanted.length ? wanted : shape.names
  return fields.map((field, i) => fieldOf(field, shape.parts[i], columns[i]))
}

const parsed = cache<AvroSchema>(MOST_CACHED_SCHEMAS)

const parser = (withDefaults: boolean) => (text: string) =>
  parsed(`${+withDefaults}${text}`, () => {
    try {
      if (text.length > LONGEST_SCHEMA) throw new Error(`it is longer than ${LONGEST_SCHEMA} characters`)
      const shape = shapeOf(parseType(parseJson(text), withDefaults))
      return { text, shape, fields: fieldsOf(shape) }
    } catch (cause) {
      throw new Fault(`the Avro schema is not valid: ${messageOf(cause).slice(0, 300)}`, { cause })
    }
  })

/** Parses the JSON of a schema to read as or to write with. The same text gives the same object. */
export const parseSchema: (text: string) => AvroSchema = parser(true)

/** As `parseSchema`, for the schema that data was written with. Its defaults play no part, and are often invalid. */
export const parseWriterSchema: (text: string) => AvroSchema = parser(false)

/** The columns that a schema's records become. `codec` is that of their file. */
export function columnsOf({ text, fields }: AvroSchema, codec?: string): Column[] {
  const source = { schema: text, codec }
  return fields.map(({ column, type }, field) => ({ name: column, type, avro: { source, field } }))
}

/** Remembers what `make` gives for each schema or shape. */
export function memoized<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new WeakMap<Key, Value>()
  return (key) => {
    if (!made.has(key)) made.set(key, make(key))
    return made.get(key) as Value
  }
}

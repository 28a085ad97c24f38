import type { Column } from '../../../../lib/component/schema.js'
import { formatJson } from '../../../../lib/data/json.js'
import type { Type } from '../../../../lib/data/types.js'
import { type AvroSchema, COLUMN_NAME, parseWriterSchema } from './schema.js'
import { SchemaText } from './shape.js'

/** The most that Spark, Hive and most databases take. Room to spare costs no bytes. */
const USUAL_PRECISION = 38
/** For decimals of which nothing is known. */
const USUAL_SCALE = 18

const avroTypes: Record<Exclude<Type, 'decimal' | 'number'>, unknown> = {
  text: 'string',
  untyped: 'string',
  int: 'long',
  float: 'double',
  bool: 'boolean',
  bytes: 'bytes',
  date: { type: 'int', logicalType: 'date' },
  timestamp: { type: 'long', logicalType: 'timestamp-micros' },
  json: { type: 'string', logicalType: 'json' },
}

function avroTypeOf({ stored, type: own }: Column): unknown {
  const type = stored?.type ?? own
  if (type !== 'decimal' && type !== 'number') return avroTypes[type]
  const { digits = 0, scale = USUAL_SCALE } = stored ?? {}
  return { type: 'bytes', logicalType: 'decimal', precision: Math.max(digits + scale, USUAL_PRECISION), scale }
}

/** The nearest thing to a column's name that Avro allows. */
export function avroName(name: string): string {
  const plain = name.normalize('NFD').replace(/\p{M}/gu, '').trim().replace(/\W+/g, '_')
  return /^(\d|$|__proto__$)/.test(plain) ? `_${plain}` : plain
}

/** A name for each column. Those that need no change keep theirs. */
function fieldNames(columns: readonly Column[]): string[] {
  const taken = new Set(columns.map(({ name }) => name))
  return columns.map(({ name }) => {
    if (avroName(name) === name) return name
    let free = avroName(name)
    for (let n = 2; taken.has(free); n++) free = `${avroName(name)}_${n}`
    taken.add(free)
    return free
  })
}

/** Where in Avro a column was read from, unless user code may have changed it since. */
export const avroOriginOf = ({ avro, formerType }: Column): Column['avro'] => (formerType ? undefined : avro)

function originOf(column: Column) {
  const avro = avroOriginOf(column)
  if (!avro) return undefined
  const schema = parseWriterSchema(avro.source.schema)
  return { schema, field: schema.fields[avro.field] }
}

/** A schema for some columns. Those that were read from Avro keep their fields, and all others may be null. */
export function deriveSchema(columns: readonly Column[]): AvroSchema {
  const origins = columns.map(originOf)
  const source = origins.find((origin) => origin)?.schema
  const isUnchanged = ({ name }: Column, i: number) =>
    origins[i]?.field === source?.fields[i] && name === origins[i]?.field.column
  if (source?.fields.length === columns.length && columns.every(isUnchanged)) return source

  const text = new SchemaText()
  const fields = fieldNames(columns).map((name, i) => {
    const names = { name, [COLUMN_NAME]: name === columns[i].name ? undefined : columns[i].name }
    const field = origins[i]?.field
    if (field) return { ...field.json, ...names, type: text.jsonOf(field.shape) }
    return { ...names, type: ['null', avroTypeOf(columns[i])], default: null }
  })
  const name = text.claim((source?.shape.kind === 'record' && source.shape.type.name) || 'Row')
  return parseWriterSchema(formatJson({ type: 'record', name, fields }))
}

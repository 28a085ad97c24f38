import type { Stored } from '../../../lib/component/schema.js'
import type { TableColumn } from '../../../lib/component/table.js'
import { bufferOf, formatValue } from '../../../lib/data/convert.js'
import { formatJson } from '../../../lib/data/json.js'
import type { DeclarableType } from '../../../lib/data/types.js'
import type { Scalar } from '../connection.js'

/** The ids of built-in types, as in pg_type. */
export const OID = {
  bool: 16,
  bytea: 17,
  char: 18,
  name: 19,
  int8: 20,
  int2: 21,
  int4: 23,
  text: 25,
  json: 114,
  float4: 700,
  float8: 701,
  money: 790,
  bpchar: 1042,
  varchar: 1043,
  date: 1082,
  time: 1083,
  timestamp: 1114,
  timestamptz: 1184,
  interval: 1186,
  timetz: 1266,
  numeric: 1700,
  uuid: 2950,
  jsonb: 3802,
}

const oidsOfType: Partial<Record<DeclarableType, number[]>> = {
  int: [OID.int2, OID.int4, OID.int8],
  decimal: [OID.numeric, OID.money],
  float: [OID.float4, OID.float8],
  bool: [OID.bool],
  date: [OID.date],
  timestamp: [OID.timestamp, OID.timestamptz],
  bytes: [OID.bytea],
  json: [OID.json, OID.jsonb],
}

/** Any other type is the text that PostgreSQL spells it with. */
export const typeOf = (oid: number): DeclarableType =>
  (Object.keys(oidsOfType) as DeclarableType[]).find((type) => oidsOfType[type]?.includes(oid)) ?? 'text'

/** What a type's modifier makes PostgreSQL round or cut to without a word. */
export function limitsOf(oid: number, modifier: number): Pick<TableColumn, 'digits' | 'scale' | 'length'> {
  if (oid === OID.money) return { scale: 2 }
  if (oid === OID.char) return { length: 1 }
  if (oid === OID.name) return { length: 63 }
  if (oid === OID.time || oid === OID.timetz) return { scale: modifier < 0 ? 6 : modifier }
  if (modifier < 0) return {}
  if (oid === OID.varchar) return { length: modifier - 4 }
  if (typeOf(oid) === 'timestamp') return { scale: modifier }
  if (oid === OID.interval) return (modifier & 0xffff) === 0xffff ? {} : { scale: modifier & 0xffff }
  if (oid !== OID.numeric) return {}
  // The scale is eleven bits with a sign.
  const scale = (((modifier - 4) & 0x7ff) ^ 0x400) - 0x400
  return { digits: ((modifier - 4) >> 16) - scale, scale }
}

const declarations: Record<DeclarableType, string> = {
  text: 'text',
  int: 'bigint',
  // With no precision, it holds the values of later loads too, and each keeps its own scale.
  decimal: 'numeric',
  float: 'double precision',
  bool: 'boolean',
  date: 'date',
  timestamp: 'timestamptz',
  bytes: 'bytea',
  json: 'jsonb',
}

export const declarationOf = ({ type }: Stored): string => declarations[type]

/** A parameter as text, which the server reads as the type that its place calls for. */
export function parameterText({ type, value }: Scalar): string | null {
  if (value === null) return null
  if (type === 'bytes') return `\\x${bufferOf(value as Uint8Array).toString('hex')}`
  return type === 'json' ? formatJson(value) : formatValue(value, type)
}

// Parquet's types as DuckDB names them. Each value is an SQL expression, and what JavaScript should see for it.
import fc from 'fast-check'
import { textOf } from '../../data/property.js'
import { literal } from './duckdb.js'

const kind = (type, values, spell, see = spell) => ({
  type,
  values: values.map((value) => ({ sql: `${literal(spell(value))}::${type}`, seen: see(value) })),
})

const narrowed = (value) => (Number.isSafeInteger(Number(value)) ? Number(value) : value)

const between = (min, max) =>
  fc.oneof(
    fc.bigInt({ min, max }),
    fc.bigInt({ min: min < 0n ? -9n : 0n, max: 9n }),
    fc.constantFrom(...[min, max, 2n ** 53n - 1n, 2n ** 53n + 1n, -(2n ** 53n)].filter((n) => n >= min && n <= max)),
  )

const signed = (type, bits) => kind(type, between(-(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n), String, narrowed)
const unsigned = (type, bits, see = narrowed) => kind(type, between(0n, 2n ** bits - 1n), String, see)

function decimal(precision, scale) {
  const most = 10n ** BigInt(precision) - 1n
  return kind(`DECIMAL(${precision},${scale})`, between(-most, most), (units) => {
    const digits = String(units < 0n ? -units : units).padStart(scale + 1, '0')
    return `${units < 0n ? '-' : ''}${scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits}`
  })
}

const float = (type, values) =>
  kind(
    type,
    values,
    (n) => (Object.is(n, -0) ? '-0.0' : String(n)),
    (n) => n,
  )

const moments = fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true })
const recent = fc.date({ min: new Date('1700-01-01'), max: new Date('2250-01-01'), noInvalidDate: true })
const iso = (date) => date.toISOString()
const moment = (type, values, more = '') =>
  kind(
    type,
    values,
    (date) => iso(date).slice(0, -1) + more,
    (date) => date,
  )

const texts = fc.oneof(textOf(['a', '"', ',', '\n', ' ', 'é', '😀', '\\', '\ufeff', '0']), textOf(['long'.repeat(9)]))
const hex = (bytes) => Array.from(bytes, (byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('')

/** JavaScript sees these the same way inside a nested value. */
const plainKinds = [
  kind('BOOLEAN', fc.boolean(), String, Boolean),
  signed('TINYINT', 8n),
  signed('INTEGER', 32n),
  signed('BIGINT', 64n),
  unsigned('USMALLINT', 16n),
  unsigned('UINTEGER', 32n),
  unsigned('UBIGINT', 64n, String),
  decimal(4, 1),
  decimal(18, 0),
  decimal(18, 6),
  decimal(38, 10),
  float('FLOAT', fc.float()),
  float('DOUBLE', fc.double()),
  kind('VARCHAR', texts, String),
  kind('BLOB', fc.uint8Array({ maxLength: 5 }), hex, (bytes) => Buffer.from(bytes)),
  kind('UUID', fc.uuid(), String),
  kind('DATE', moments, (date) => iso(date).slice(0, 10)),
  kind('TIME', recent, (date) => `${iso(date).slice(11, -1)}007`),
]

const flatKinds = [
  ...plainKinds,
  moment('TIMESTAMP', moments, '123'),
  moment('TIMESTAMPTZ', moments, '999'),
  moment('TIMESTAMP_MS', moments),
  moment('TIMESTAMP_NS', recent, '456'),
  kind('JSON', fc.record({ a: texts, b: fc.array(fc.integer()) }), JSON.stringify, (value) => ({ ...value })),
]

export const orNull = ({ type, values }) => fc.option(values, { nil: { sql: `NULL::${type}`, seen: null }, freq: 4 })

const sqlOf = (items) => items.map(({ sql }) => sql).join(', ')

function list(item) {
  const type = `${item.type}[]`
  const lists = fc.array(orNull(item), { maxLength: 3 })
  return {
    type,
    values: lists.map((items) => ({ sql: `[${sqlOf(items)}]::${type}`, seen: items.map(({ seen }) => seen) })),
  }
}

const struct = ([a, b]) => ({
  type: `STRUCT(a ${a.type}, "b.c" ${b.type})`,
  values: fc
    .tuple(orNull(a), orNull(b))
    .map(([x, y]) => ({ sql: `{a: ${x.sql}, 'b.c': ${y.sql}}`, seen: { a: x.seen, 'b.c': y.seen } })),
})

function map(item) {
  const type = `MAP(VARCHAR, ${item.type})`
  const entries = fc.uniqueArray(fc.tuple(fc.constantFrom('k', '__proto__', ''), orNull(item)), {
    selector: ([key]) => key,
  })
  const values = entries.map((pairs) => ({
    sql: `MAP {${pairs.map(([key, { sql }]) => `${literal(key)}: ${sql}`).join(', ')}}::${type}`,
    seen: Object.fromEntries(pairs.map(([key, { seen }]) => [key, seen])),
  }))
  return { type, values }
}

const nested = (inner) => fc.oneof(inner.map(list), inner.map(map), fc.tuple(inner, inner).map(struct))
const plain = fc.constantFrom(...plainKinds)

export const kinds = fc.oneof(
  { arbitrary: fc.constantFrom(...flatKinds), weight: 3 },
  nested(fc.oneof(plain, nested(fc.oneof(plain, nested(plain))))),
)

// Schemas with values. Each value is a pair: what avsc writes for it, and what Millrace must show.
import fc from 'fast-check'
import { textOf } from '../../data/property.js'
import { logical } from './support.js'

const pairs = (arbitrary, seen = (value) => value, stored = (value) => value) =>
  arbitrary.map((value) => ({ stored: stored(value), seen: seen(value) }))

const iso = (millis) => new Date(millis).toISOString()
const trimmed = (text) => text.replace('.000Z', 'Z')

/** As far as avsc's own long is right. */
const longs = fc.oneof(fc.integer({ min: -200, max: 200 }), fc.integer({ min: -(2 ** 52), max: 2 ** 52 }))
export const texts = textOf(['a', ' ', '"', ',', '\n', '\\', 'é', '😀', '0', '\0'], 12)
const millis = fc.integer({ min: -62135596800000, max: 253402300799999 })
const bytes = (options) => fc.uint8Array(options).map(Buffer.from)

function decimalText(units, scale) {
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, '0')
  return `${units < 0n ? '-' : ''}${scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits}`
}

function decimalBytes(units, size) {
  let length = size ?? 1
  while (BigInt.asIntN(8 * length, units) !== units) length++
  return Buffer.from(Array.from({ length }, (_, i) => Number(BigInt.asUintN(8, units >> BigInt(8 * (length - 1 - i))))))
}

const unitsBelow = (digits) => fc.bigInt({ min: 1n - 10n ** digits, max: 10n ** digits - 1n })
const units = fc.oneof(...[3n, 14n, 17n, 30n].map(unitsBelow))

let named = 0
const name = () => `n.T${named++}`

/** `group` is the JavaScript kind of its values. A union takes one of each, so that a value tells its branch. */
const kind = (group, schema, values) => ({ group, schema, values })

const leaves = (top) => [
  () => kind('boolean', 'boolean', pairs(fc.boolean())),
  () => kind('number', 'int', pairs(fc.integer())),
  () => kind('number', 'long', pairs(longs)),
  () => kind('number', 'float', pairs(fc.float({ noNaN: true }))),
  () => kind('number', 'double', pairs(fc.double({ noNaN: true }))),
  () => kind('string', 'string', pairs(texts)),
  () => kind('bytes', 'bytes', pairs(bytes())),
  () => kind('bytes', { type: 'fixed', name: name(), size: 3 }, pairs(bytes({ minLength: 3, maxLength: 3 }))),
  () => kind('string', { type: 'enum', name: name(), symbols: ['A', 'b_2'] }, pairs(fc.constantFrom('A', 'b_2'))),
  () =>
    kind(
      'string',
      logical('int', 'date'),
      pairs(fc.integer({ min: -719162, max: 2932896 }), (day) => iso(day * 864e5).slice(0, 10)),
    ),
  () =>
    kind(
      'string',
      logical('int', 'time-millis'),
      pairs(fc.nat(86_399_999), (at) => iso(at).slice(11, 23)),
    ),
  () =>
    kind(
      'string',
      logical('long', 'timestamp-millis'),
      pairs(millis, (at) => (top ? new Date(at) : trimmed(iso(at)))),
    ),
  () =>
    kind(
      'string',
      logical('long', 'timestamp-micros'),
      pairs(
        fc.integer({ min: -4e12, max: 4e12 }),
        (at) => (top ? new Date(at) : trimmed(iso(at))),
        (at) => at * 1000,
      ),
    ),
  ...[undefined, 13].flatMap((size) =>
    [0, 3].map((scale) => () => {
      const schema = logical(size ? 'fixed' : 'bytes', 'decimal', {
        precision: 30,
        scale,
        ...(size && { size, name: name() }),
      })
      return kind(
        'string',
        schema,
        pairs(
          units,
          (n) => decimalText(n, scale),
          (n) => decimalBytes(n, size),
        ),
      )
    }),
  ),
]

const split = (gather) => (parts) => ({ stored: gather(parts, 'stored'), seen: gather(parts, 'seen') })
const ofList = split((items, side) => items.map((item) => item[side]))
const ofFields = split((fields, side) =>
  Object.fromEntries(Object.entries(fields).map(([key, each]) => [key, each[side]])),
)

const nothing = kind('null', 'null', pairs(fc.constant(null)))
const branchName = ({ schema }) => schema.name ?? schema.type ?? schema

function unionOf(kinds) {
  const wrap = (each) => (value) =>
    each === nothing ? value : { ...value, stored: { [branchName(each)]: value.stored } }
  return kind(
    'union',
    kinds.map(({ schema }) => schema),
    fc.oneof(...kinds.map((each) => each.values.map(wrap(each)))),
  )
}

function recordOf(kinds) {
  const schema = {
    type: 'record',
    name: name(),
    fields: kinds.map(({ schema }, i) => ({ name: `f${i}`, type: schema })),
  }
  return kind(
    'object',
    schema,
    fc.record(Object.fromEntries(kinds.map(({ values }, i) => [`f${i}`, values]))).map(ofFields),
  )
}

function single(depth, top) {
  const leaf = fc.constantFrom(...leaves(top)).map((make) => make())
  if (depth === 0) return leaf
  const inner = any(depth - 1, false)
  return fc.oneof(
    { weight: 6, arbitrary: leaf },
    inner.map(({ schema, values }) =>
      kind('array', { type: 'array', items: schema }, fc.array(values, { maxLength: 3 }).map(ofList)),
    ),
    inner.map(({ schema, values }) =>
      kind('object', { type: 'map', values: schema }, fc.dictionary(texts, values, { maxKeys: 3 }).map(ofFields)),
    ),
    fc.array(inner, { maxLength: 3 }).map(recordOf),
  )
}

function any(depth, top) {
  const nullable = fc
    .tuple(single(depth, top), fc.boolean())
    .map(([one, first]) => unionOf(first ? [nothing, one] : [one, nothing]))
  const several = fc
    .uniqueArray(single(depth, false), { minLength: 2, maxLength: 3, selector: ({ group }) => group })
    .filter((kinds) => new Set(kinds.map(branchName)).size === kinds.length)
  return fc.oneof(
    { weight: 3, arbitrary: single(depth, top) },
    { weight: 2, arbitrary: nullable },
    several.map(unionOf),
  )
}

/** A record schema and some of its values. */
export const tables = fc
  .array(any(2, true), { minLength: 1, maxLength: 6 })
  .map(recordOf)
  .chain(({ schema, values }) => fc.array(values, { maxLength: 8 }).map((rows) => ({ schema, ...ofList(rows) })))

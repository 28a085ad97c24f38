// Every use of avsc's inner workings is here: what it takes to close the gaps in its types and its resolution.
import { isUtf8 } from 'node:buffer'
import type { Type, types } from 'avsc'
import { ByteWriter } from '../../../../lib/data/byte-writer.js'
import { convert } from '../../../../lib/data/convert.js'
import { onDemand } from '../../../../lib/data/on-demand.js'
import { fitsInt64, type Whole } from '../../../../lib/data/whole.js'
import { Cursor, notUtf8, writeLong } from '../datum/binary.js'
import type { Attributes, Leaf } from './leaves.js'
import { DEEPEST, isLogical, orMisfit, type Shape, shapeOf, sources } from './shape.js'

// The package's front also loads its streams and its RPC, which take twice as long as this.
const avsc = onDemand<{ Type: typeof Type; builtins: typeof types }>('avsc/lib/types.js')

type Read = (tap: unknown) => unknown
type Update = (resolver: { _read: Read | null }, writer: Inner, options: unknown) => void
type Inner = Type & { _read: Read; _update: Update }

const digits = new ByteWriter(32)
const digitsCursor = new Cursor(new Uint8Array(digits.bytes.buffer))

/** avsc's own long throws past 2^53, and changes the sign of numbers below -2^52. */
function exactLong(): Type {
  const isValid = (value: unknown) => Number.isSafeInteger(value) || (typeof value === 'bigint' && fitsInt64(value))
  const methods = {
    fromBuffer(bytes: Buffer) {
      for (let i = 0; i < bytes.length; i++) digits.bytes[i] = bytes[i]
      digitsCursor.at = 0
      return digitsCursor.long()
    },
    toBuffer(value: Whole) {
      digits.length = 0
      writeLong(digits, value)
      return digits.bytes.subarray(0, digits.length)
    },
    fromJSON(value: unknown) {
      if (!isValid(value)) throw new Error(`${value} is not a long`)
      return value
    },
    toJSON: (value: Whole) => value,
    isValid,
    compare: (a: Whole, b: Whole) => (a < b ? -1 : +(a > b)),
  }
  return avsc().builtins.LongType.__with(methods, true)
}

/** avsc takes the first branch that a value can be promoted to, even where a later one is the value's own type. */
function preferringOwnBranch(union: Inner): Update {
  return (resolver, writer, options) => {
    const branches = shapeOf(union).parts.map(({ type }) => type)
    const own = branches.filter(({ branchName }) => branchName === writer.branchName)
    union._update.call({ types: [...own, ...branches] }, resolver, writer, options)
  }
}

/** Between logical types, a value keeps its meaning and not its digits. Gives nothing if the two have none in common. */
function translation(from: Leaf, to: Leaf): ((stored: unknown) => unknown) | undefined {
  const family = ({ name }: Leaf) => name.replace(/^local-|-\w+s$/g, '').replace('date', 'timestamp')
  if (family(from) !== family(to)) return undefined
  return (stored) => orMisfit(to.toStored(orMisfit(convert(orMisfit(from.toScalar(stored)), from.type, to.type))))
}

const meaningOf = ({ leaf, json }: Shape) => `${leaf?.name} ${json.scale ?? 0}`

/** avsc would read milliseconds as microseconds, any bytes as a string, and a long as a float of the wrong sign. */
function keepingMeaning(type: Inner): Update {
  return (resolver, writer, options) => {
    const [from, to] = [shapeOf(writer), shapeOf(type)]
    const through = (change?: (stored: unknown) => unknown) => {
      resolver._read = change ? (tap) => change(writer._read(tap)) : null
    }
    if (isLogical(from) && isLogical(to) && meaningOf(from) !== meaningOf(to)) {
      return through(translation(from.leaf as Leaf, to.leaf as Leaf))
    }
    type._update(resolver, writer, options)
    if (from.kind === 'long' && to.leaf?.type === 'float') through(Number)
    if (from.kind === 'bytes' && to.kind === 'string') {
      through((bytes) => orMisfit(isUtf8(bytes as Buffer) ? String(bytes) : notUtf8))
    }
  }
}

function withSafeResolution(type: Inner): Type {
  if (/^(record|error|array|map)$/.test(type.typeName)) return type
  const update = type.typeName.startsWith('union') ? preferringOwnBranch(type) : keepingMeaning(type)
  // Types are frozen, but can be inherited from.
  return Object.create(type, { _update: { value: update } })
}

function fieldsFor(json: Attributes, withDefaults: boolean) {
  if (!Array.isArray(json.fields)) return json.fields
  if (json.fields.some((field) => field?.name === '__proto__')) throw new Error('a field cannot be named __proto__')
  return withDefaults ? json.fields : json.fields.map((field) => ({ ...field, default: undefined }))
}

/** Parses and validates a schema. Unions are always wrapped, so their values have one form whatever the branches. */
export function parseType(schema: unknown, withDefaults: boolean): Type {
  let depth = 0
  let parsing: unknown
  const registry: Record<string, Type> = Object.create(null)

  function typeHook(given: unknown, options: object): Type | undefined {
    if (typeof given !== 'object' || given === parsing) return undefined
    if (++depth > DEEPEST) throw new Error(`it nests more than ${DEEPEST} levels deep`)
    const json = given as Attributes
    parsing = Array.isArray(json) ? json : { ...json, fields: fieldsFor(json, withDefaults) }
    const parsed = json.type === 'long' ? exactLong() : avsc().Type.forSchema(parsing as never, options)
    const type = withSafeResolution(parsed as Inner)
    if (type.name) registry[type.name] = type
    sources.set(parsed, json).set(type, json)
    depth--
    return type
  }
  return avsc().Type.forSchema(schema as never, { typeHook, registry, wrapUnions: true, omitRecordMethods: true })
}

/** As in Apache's library, the outermost records need not have the same name. */
export function resolverOf(writer: Shape, reader: Shape) {
  const renamed = writer.kind === 'record' && reader.kind === 'record'
  const type = renamed ? Object.create(writer.type, { name: { value: reader.type.name } }) : writer.type
  return reader.type.createResolver(type, { ignoreNamespaces: true } as never)
}

/** Appends a value in avsc's form. */
export function writeStored(out: ByteWriter, { type }: Shape, stored: unknown): void {
  let end = type.encode(stored, out.bytes, out.length)
  if (end < 0) {
    out.reserve(out.bytes.length - out.length - end)
    end = type.encode(stored, out.bytes, out.length)
  }
  out.length = end
}

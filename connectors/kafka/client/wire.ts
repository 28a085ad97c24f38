import { ByteWriter } from '../../../lib/data/byte-writer.js'
import { getLong, setLong } from '../codec/layout.js'
import type { TopicPartition } from './types.js'

/** "Flexible" versions of a message write lengths as varints, and end each structure with tagged fields. */
class Output extends ByteWriter {
  readonly pieces: Uint8Array[] = []

  constructor(readonly isFlexible: boolean) {
    super(256)
  }

  /** Makes room, and gives its place. */
  claim(size: number): number {
    this.reserve(size)
    this.length += size
    return this.length - size
  }
}

interface Input {
  view: DataView
  at: number
  isFlexible: boolean
}

/** How one value of Kafka's protocol is written and read. */
export interface Wire<T> {
  write(out: Output, value: T): void
  read(input: Input): T
}

export type ValueOf<W> = W extends Wire<infer T> ? T : never
type Fields = Record<string, Wire<unknown>>
type Values<F extends Fields> = { [Name in keyof F]: ValueOf<F[Name]> }

export function encode<T>(wire: Wire<T>, value: T, isFlexible = false): Uint8Array[] {
  const out = new Output(isFlexible)
  wire.write(out, value)
  return [...out.pieces, out.bytes.subarray(0, out.length)]
}

export const decode = <T>(wire: Wire<T>, { buffer, byteOffset, length }: Uint8Array, isFlexible = false): T =>
  wire.read({ view: new DataView(buffer, byteOffset, length), at: 0, isFlexible })

function advance(input: Input, size: number): number {
  if (input.at + size > input.view.byteLength) throw new RangeError('the message is cut short')
  input.at += size
  return input.at - size
}

function fixed<T>(
  size: number,
  get: (view: DataView, at: number) => T,
  set: (view: DataView, at: number, value: T) => void,
) {
  const wire: Wire<T> = {
    write(out, value) {
      const at = out.claim(size)
      set(out.view, at, value)
    },
    read: (input) => get(input.view, advance(input, size)),
  }
  return wire
}

const integer = (name: 'Int8' | 'Int16' | 'Int32', size: number) =>
  fixed<number>(
    size,
    (view, at) => view[`get${name}`](at),
    (view, at, value) => view[`set${name}`](at, value),
  )

export const int8 = integer('Int8', 1)
export const int16 = integer('Int16', 2)
export const int32 = integer('Int32', 4)
export const int64 = fixed(8, getLong, setLong)
export const bigInt64 = fixed<bigint>(
  8,
  (view, at) => view.getBigInt64(at),
  (view, at, value) => view.setBigInt64(at, value),
)

const unsigned: Wire<number> = {
  write(out, value) {
    int8.write(out, value > 0x7f ? value | 0x80 : value)
    if (value > 0x7f) unsigned.write(out, value >>> 7)
  },
  read(input) {
    const byte = int8.read(input)
    return byte < 0 ? (byte & 0x7f) + 128 * unsigned.read(input) : byte
  },
}

/** A length, which is -1 for null. */
const lengthAs = (classic: Wire<number>): Wire<number> => ({
  write: (out, length) => (out.isFlexible ? unsigned.write(out, length + 1) : classic.write(out, length)),
  read: (input) => (input.isFlexible ? unsigned.read(input) - 1 : classic.read(input)),
})
const [shortLength, longLength] = [lengthAs(int16), lengthAs(int32)]

function slice(input: Input, length: number): Buffer {
  const size = Math.max(length, 0)
  return Buffer.from(input.view.buffer, input.view.byteOffset + advance(input, size), size)
}

/** Null reads as empty, here and in `bytes` and `array`. */
export const string: Wire<string> = {
  write(out, text) {
    shortLength.write(out, Buffer.byteLength(text))
    out.text(text)
  },
  read: (input) => slice(input, shortLength.read(input)).toString(),
}

/** Never copied, in either direction. */
export const bytes: Wire<Uint8Array> = {
  write(out, value) {
    longLength.write(out, value.length)
    out.pieces.push(Buffer.from(out.bytes.subarray(0, out.length)), value)
    out.length = 0
  },
  read: (input) => slice(input, longLength.read(input)),
}

export const array = <T>(item: Wire<T>): Wire<T[]> => ({
  write(out, items) {
    longLength.write(out, items.length)
    for (const each of items) item.write(out, each)
  },
  read(input) {
    const items: T[] = []
    for (let left = longLength.read(input); left > 0; left--) items.push(item.read(input))
    return items
  },
})

const orNull = <T>(wire: Wire<T>, length: Wire<number>): Wire<T | null> => ({
  write: (out, value) => (value === null ? length.write(out, -1) : wire.write(out, value)),
  read: wire.read,
})
export const stringOrNull = orNull(string, shortLength)
export const arrayOrNull = <T>(item: Wire<T>) => orNull(array(item), longLength)

/** We write no tagged field, and skip all that we are sent. */
const tags: Wire<void> = {
  write: (out) => out.isFlexible && unsigned.write(out, 0),
  read(input) {
    for (let left = input.isFlexible ? unsigned.read(input) : 0; left > 0; left--) {
      unsigned.read(input)
      advance(input, unsigned.read(input))
    }
  },
}

export function struct<F extends Fields>(fields: F): Wire<Values<F>> {
  const entries = Object.entries(fields)
  return {
    write(out, value) {
      for (const [name, wire] of entries) wire.write(out, value[name])
      tags.write(out)
    },
    read(input) {
      const value: Record<string, unknown> = {}
      for (const [name, wire] of entries) value[name] = wire.read(input)
      tags.read(input)
      return value as Values<F>
    },
  }
}

/** A message, after the tagged fields that end its header. */
export const afterHeader = <T>(body: Wire<T>): Wire<T> => ({
  write(out, value) {
    tags.write(out)
    body.write(out, value)
  },
  read(input) {
    tags.read(input)
    return body.read(input)
  },
})

/** The protocol nests partitions in topics, where we keep flat lists. */
function byTopic<Nested, Flat extends TopicPartition>(
  item: Wire<Nested>,
  nest: (flat: Flat) => Nested,
  flatten: (topic: string, nested: Nested) => Flat,
): Wire<Flat[]> {
  const nested = array(struct({ topic: string, items: array(item) }))
  return {
    write(out, list) {
      const topics = new Map(list.map(({ topic }) => [topic, { topic, items: [] as Nested[] }]))
      for (const flat of list) topics.get(flat.topic)?.items.push(nest(flat))
      nested.write(out, [...topics.values()])
    },
    read: (input) => nested.read(input).flatMap(({ topic, items }) => items.map((each) => flatten(topic, each))),
  }
}

export const partitionList = byTopic<number, TopicPartition>(
  int32,
  ({ partition }) => partition,
  (topic, partition) => ({ topic, partition }),
)

export const perPartition = <F extends Fields>(fields: F) =>
  byTopic<object, TopicPartition & Values<F>>(
    struct({ partition: int32, ...fields }),
    (flat) => flat,
    (topic, nested) => Object.assign(nested, { topic }) as TopicPartition & Values<F>,
  )

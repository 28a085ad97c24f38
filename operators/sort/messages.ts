// A row from a topic keeps its key, headers, timestamp and place through a sort.

import { type ByteWriter, viewOf } from '../../lib/data/byte-writer.js'
import { type Messages, NULL_BOUND, type Ranges } from '../../lib/data/messages.js'
import { type Shape, writeCount, writeFloat } from './packed.js'
import type { Reader } from './unpack-cells.js'

function rangePacker({ bytes, bounds }: Ranges, out: ByteWriter): (row: number) => void {
  const view = viewOf(bytes)
  return (row) => {
    const [start, end] = [bounds[2 * row], bounds[2 * row + 1]]
    out.reserve(5 + end - start)
    writeCount(out, start === NULL_BOUND ? 0 : 1 + end - start)
    out.copy(bytes, view, start, end)
  }
}

export function messagePacker({ parts, offsets, timestamps, keys, headers }: Messages, out: ByteWriter) {
  const [packKey, packHeaders] = [rangePacker(keys, out), rangePacker(headers, out)]
  return (row: number): void => {
    out.reserve(21)
    writeCount(out, parts[row])
    writeFloat(out, offsets[row])
    writeFloat(out, timestamps[row])
    packKey(row)
    packHeaders(row)
  }
}

function unpackRange(reader: Reader, { bounds }: Ranges, row: number): void {
  const length = reader.count() - 1
  bounds[2 * row] = length < 0 ? NULL_BOUND : reader.skip(length)
  bounds[2 * row + 1] = length < 0 ? NULL_BOUND : reader.at
}

export function messageUnpacker(shapes: readonly Shape[], reader: Reader) {
  const { size, bytes } = reader
  const places: Messages['places'][number][] = []
  const firstPlaces = shapes.map(({ places: own = [] }) => places.push(...own) - own.length)
  const messages: Messages = {
    places,
    parts: new Int32Array(size),
    offsets: new Float64Array(size),
    timestamps: new Float64Array(size),
    keys: { bytes, bounds: new Int32Array(2 * size) },
    headers: { bytes, bounds: new Int32Array(2 * size) },
  }
  function unpack(row: number, shape: number): void {
    messages.parts[row] = firstPlaces[shape] + reader.count()
    messages.offsets[row] = reader.float()
    messages.timestamps[row] = reader.float()
    unpackRange(reader, messages.keys, row)
    unpackRange(reader, messages.headers, row)
  }
  return { messages, unpack }
}

import { isUtf8 } from 'node:buffer'
import type { Column } from '../component/schema.js'
import { type Batch, lineOf, sourceOf } from '../data/batch.js'
import { bufferOf, convert } from '../data/convert.js'
import { readHeaders } from '../data/headers.js'
import { type Messages, rangeAt } from '../data/messages.js'
import { Problem } from '../data/problem.js'
import type { Type } from '../data/types.js'
import { newVector, setValue, type Vector } from '../data/vector.js'
import type { BoundColumn } from '../expression/scope.js'

// The columns that tell where a row came from. Each is worked out only for a stage that names it.

function vectorOf({ rows, size }: Batch, type: Type, valueAt: (row: number) => unknown): Vector {
  const vector = newVector(type, size)
  for (let i = 0; i < rows.length; i++) setValue(vector, rows[i], valueAt(rows[i]))
  return vector
}

/** `_line` and `_file`, which every row has. */
export function originColumn(name: string): BoundColumn | undefined {
  const notation = () => undefined
  if (name === '_line') {
    return { name, type: 'int', notation, vector: (batch) => vectorOf(batch, 'int', (row) => lineOf(batch, row)) }
  }
  if (name !== '_file') return undefined
  return { name, type: 'text', notation, vector: (batch) => vectorOf(batch, 'text', (row) => sourceOf(batch, row)) }
}

/** Bytes that are not UTF-8 show as base64, as they do in an error row. */
const textOf = (bytes: Uint8Array) => bufferOf(bytes).toString(isUtf8(bytes) ? 'utf8' : 'base64')

function keyAs(type: Type, key: Uint8Array): unknown {
  if (type === 'bytes') return Buffer.from(key)
  const value = convert(textOf(key), 'text', type)
  return value instanceof Problem ? textOf(key) : value
}

const messageValues: Record<string, (messages: Messages, row: number, type: Type) => unknown> = {
  _topic: ({ places, parts }, row) => places[parts[row]].topic,
  _partition: ({ places, parts }, row) => places[parts[row]].partition,
  _offset: ({ offsets }, row) => offsets[row],
  _timestamp: ({ timestamps }, row) =>
    timestamps[row] < 0 ? null : convert(new Date(timestamps[row]), 'json', 'timestamp'),
  _key({ keys }, row, type) {
    const key = rangeAt(keys, row)
    return key && keyAs(type, key)
  },
  _headers: ({ headers: { bytes, bounds } }, row) =>
    readHeaders(bytes, bounds[2 * row], bounds[2 * row + 1]).map(([name, value]) => [name, value && textOf(value)]),
}

/** One of the hidden columns of a topic's rows. */
export function messageColumn(batch: Batch, { name, type }: Column): Vector | undefined {
  const { messages } = batch.origin
  if (!messages || !Object.hasOwn(messageValues, name)) return undefined
  return vectorOf(batch, type, (row) => {
    const value = messageValues[name](messages, row, type)
    return value instanceof Problem ? null : value
  })
}

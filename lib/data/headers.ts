import type { ByteWriter } from './byte-writer.js'
import { putVarint, VarintReader } from './varint.js'

export type Header = [name: string, value: Uint8Array | null]

const LONGEST_VARINT = 5

/** Checks that a headers section runs exactly from the reader's place up to `end`. */
export function checkHeaders(reader: VarintReader, end: number): void {
  const count = reader.next()
  for (let i = 0; i < count; i++) {
    if (reader.skipField(end) < 0) throw new Error('a header has no name')
    reader.skipField(end)
  }
  if (count < 0 || reader.at !== end) throw new Error('a record does not end where its length says')
}

/** The headers in a section, in order. Their values are views of `bytes`. */
export function readHeaders(bytes: Uint8Array, start: number, end: number): Header[] {
  const headers: Header[] = []
  if (end - start <= 1) return headers
  const reader = new VarintReader(bytes)
  reader.at = start
  for (let left = reader.next(); left > 0; left--) {
    const nameLength = reader.skipField(end)
    const name = Buffer.from(bytes.buffer, bytes.byteOffset + reader.at - nameLength, nameLength).toString()
    const valueLength = reader.skipField(end)
    headers.push([name, valueLength < 0 ? null : bytes.subarray(reader.at - valueLength, reader.at)])
  }
  return headers
}

/** Appends a headers section. Text is written as UTF-8. */
export function writeHeaders(out: ByteWriter, headers: readonly (readonly [string, Uint8Array | string | null])[]) {
  writeNumber(out, headers.length)
  for (const [name, value] of headers) {
    writeField(out, name)
    writeField(out, value)
  }
}

function writeNumber(out: ByteWriter, value: number): void {
  out.reserve(LONGEST_VARINT)
  out.length = putVarint(out.bytes, out.length, value)
}

function writeField(out: ByteWriter, field: Uint8Array | string | null): void {
  writeNumber(out, field === null ? -1 : Buffer.byteLength(field))
  if (typeof field === 'string') out.text(field)
  else if (field) {
    out.reserve(field.length)
    out.bytes.set(field, out.length)
    out.length += field.length
  }
}

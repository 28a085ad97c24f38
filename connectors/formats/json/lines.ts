import type { Chunk, DecodedChunk } from '../../../lib/component/format.js'
import { bufferOf } from '../../../lib/data/convert.js'
import { CR, LF, skipSpace } from '../../../lib/data/json-scan.js'
import { MemberIndex } from './member-index.js'
import { decodedOf, indexRecords } from './records.js'

/** No string holds a bare line feed, so every one ends a record, even a broken record. */
export const cutLines = (bytes: Uint8Array): number => bufferOf(bytes).lastIndexOf(LF) + 1

export function decodeLines({ bytes, last, source }: Chunk): DecodedChunk {
  const buffer = bufferOf(bytes)
  const consumed = last ? bytes.length : cutLines(bytes)
  const bounds: number[] = []
  const lines: number[] = []
  let line = 0
  for (let start = 0; start < consumed; line++) {
    const found = buffer.indexOf(LF, start)
    const end = found < 0 ? consumed : found
    if (skipSpace(bytes, start, end) < end) {
      bounds.push(start, bytes[end - 1] === CR ? end - 1 : end)
      lines.push(line)
    }
    start = end + 1
  }
  const index = new MemberIndex(bytes, consumed)
  const framed = indexRecords(index, new Int32Array(bounds), new Int32Array(lines))
  return { ...decodedOf(index, framed, source, true), blank: line - lines.length, consumed, lines: line }
}

import type { Chunk, DecodedChunk } from '../../../lib/component/format.js'
import { bufferOf } from '../../../lib/data/convert.js'
import { CR, LF, OPEN_BRACE, skipSpace } from '../../../lib/data/json-scan.js'
import { RecordList } from './records.js'

/** No string holds a bare line feed, so every one ends a record, even a broken record. */
export const cutLines = (bytes: Uint8Array): number => bufferOf(bytes).lastIndexOf(LF) + 1

/** Adds the lines up to `consumed`, and counts them. */
function addLines(list: RecordList, bytes: Uint8Array, consumed: number): number {
  const buffer = bufferOf(bytes)
  const { index } = list
  let line = 0
  for (let start = 0; start < consumed; line++) {
    // A good record shows where it ends, which spares the search for its line feed.
    const { length } = index
    const after = bytes[start] === OPEN_BRACE ? index.add(start, consumed, list.size) : -1
    const lineFeed = after < 0 ? -1 : bytes[after] === CR ? after + 1 : after
    if (lineFeed >= 0 && bytes[lineFeed] === LF) {
      list.addIndexed(start, after, line)
      start = lineFeed + 1
      continue
    }
    index.length = length
    const found = buffer.indexOf(LF, start)
    const end = found < 0 ? consumed : found
    if (skipSpace(bytes, start, end) < end) list.add(start, bytes[end - 1] === CR ? end - 1 : end, line)
    start = end + 1
  }
  return line
}

export function decodeLines({ bytes, last, source }: Chunk): DecodedChunk {
  const consumed = last ? bytes.length : cutLines(bytes)
  const list = new RecordList(bytes, consumed, true)
  const lines = addLines(list, bytes, consumed)
  return { ...list.decoded(source), blank: lines - list.size, consumed, lines }
}

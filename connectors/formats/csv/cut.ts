import { bufferOf } from '../../../lib/data/convert.js'
import { CR, type CsvLayout, LF, QUOTE } from './syntax.js'

/** How far back to look for a quote that shows whether a line end is inside a field. */
const LOOK_BACK = 1 << 14
const MOST_TRIES = 200

/** The position of a quote that is still open at `end`, going by the nearest one that can only open or only close. */
function openQuoteAt(bytes: Buffer, end: number, delimiter: number): number {
  const isEdge = (byte: number | undefined) => byte === delimiter || byte === LF || byte === CR || byte === undefined
  const from = Math.max(0, end - LOOK_BACK)
  const near = bytes.subarray(from, end)
  let odd = false
  for (let found = near.lastIndexOf(QUOTE); found >= 0; found = found > 0 ? near.lastIndexOf(QUOTE, found - 1) : -1) {
    const [before, after] = [bytes[from + found - 1], bytes[from + found + 1]]
    odd = !odd
    if (isEdge(before) && !isEdge(after) && after !== QUOTE) return odd ? from + found : -1
    if (isEdge(after) && !isEdge(before) && before !== QUOTE) return odd ? -1 : from + found
  }
  return -1
}

/** Guesses where the last whole record ends. */
export function cut(chunk: Uint8Array, { delimiter }: CsvLayout): number {
  const bytes = bufferOf(chunk)
  const lineEnd = bytes.includes(LF) ? LF : CR
  // A last CR may be half of a CRLF.
  const lastEnd = bytes.length < 2 ? -1 : bytes.lastIndexOf(lineEnd, lineEnd === LF ? -1 : -2)
  for (let end = lastEnd, tries = 0; end >= 0 && tries < MOST_TRIES; tries++) {
    const open = openQuoteAt(bytes, end, delimiter)
    if (open < 0) return end + 1
    end = bytes.lastIndexOf(lineEnd, open)
  }
  return lastEnd + 1
}

import { bufferOf } from '../../../lib/data/convert.js'
import {
  BACKSLASH,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COMMA,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
} from '../../../lib/data/json-scan.js'

/** The guess is right where records are shorter than this. */
const LOOK_BACK = 1 << 14

/** A place that is outside any string, as the end of a key nearly always is. */
function startOfScan(bytes: Buffer): number {
  let at = bytes.length - LOOK_BACK
  while (at > 0) {
    at = bytes.lastIndexOf('":', at - 1)
    if (at > 0 && bytes[at - 1] !== BACKSLASH) return at + 2
  }
  return 0
}

/** Guesses where the last whole record ends: after the last comma, or brace, at the shallowest level in sight. */
export function cutValues(chunk: Uint8Array, inArray: boolean): number {
  const ending = inArray ? COMMA : CLOSE_BRACE
  const start = startOfScan(bufferOf(chunk))
  let shallowest = start === 0 ? 0 : -1
  let depth = 0
  let cut = 0
  for (let at = start; at < chunk.length; at++) {
    const byte = chunk[at]
    if (byte === QUOTE) {
      for (at++; at < chunk.length && chunk[at] !== QUOTE; at++) if (chunk[at] === BACKSLASH) at++
    } else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) depth++
    else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) depth--
    if (byte === ending && depth <= shallowest) {
      shallowest = depth
      cut = at + 1
    }
  }
  return cut
}

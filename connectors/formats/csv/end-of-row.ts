import { LF, QUOTE } from './syntax.js'

/** The position after the line end of the row at `start`, in what the encoder has written. */
export function endOfRow(encoded: Uint8Array, start: number): number {
  let isQuoted = false
  for (let at = start; at < encoded.length; at++) {
    const byte = encoded[at]
    if (byte === QUOTE) isQuoted = !isQuoted
    else if (byte === LF && !isQuoted) return at + 1
  }
  return encoded.length
}

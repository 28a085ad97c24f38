// Ways to move text into JSON as bytes.

import type { ByteWriter } from '../../../lib/data/byte-writer.js'
import type { Cell } from '../../../lib/data/cell.js'
import { CR, isSpace, LF, QUOTE, skipString, specialsIn } from '../../../lib/data/json-scan.js'

/** By byte, for those that a JSON string cannot hold as they are. */
const escapes = Array.from({ length: 0x60 }, (_, byte) =>
  specialsIn(0x41414100 | byte) === 0 ? undefined : Buffer.from(JSON.stringify(String.fromCharCode(byte)).slice(1, -1)),
)

/** Appends a CSV cell as a JSON string. A quote in it is doubled, since its cell is then a quoted one. */
export function copyCsvText(out: ByteWriter, { bytes, start, end }: Cell): void {
  out.reserve(end - start + 2)
  out.byte(QUOTE)
  for (let at = start; at < end; at++) {
    const byte = bytes[at]
    const escaped = byte < escapes.length ? escapes[byte] : undefined
    if (!escaped) out.byte(byte)
    else {
      out.reserve(end - at + escaped.length)
      for (let i = 0; i < escaped.length; i++) out.byte(escaped[i])
      if (byte === QUOTE) at++
    }
  }
  out.byte(QUOTE)
}

function hasLineEnd(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] <= CR && (bytes[at] === LF || bytes[at] === CR)) return true
  return false
}

function copyWithoutSpaces(out: ByteWriter, bytes: Uint8Array, view: DataView, start: number, end: number): void {
  for (let at = start; at < end; ) {
    const byte = bytes[at++]
    if (isSpace(byte)) continue
    out.byte(byte)
    if (byte !== QUOTE) continue
    const after = skipString(bytes, view, at, end)
    out.copy(bytes, view, at, after)
    at = after
  }
}

/** Appends valid JSON as it is if it has one line, and else without the spaces between its tokens. */
export function copyOnOneLine(out: ByteWriter, bytes: Uint8Array, view: DataView, start: number, end: number): void {
  out.reserve(end - start)
  if (hasLineEnd(bytes, start, end)) copyWithoutSpaces(out, bytes, view, start, end)
  else out.copy(bytes, view, start, end)
}

import { viewOf } from '../../../lib/data/byte-writer.js'
import { addRow, type FieldIndex } from './field-index.js'
import { mended } from './mended.js'
import { CR, type CsvLayout, LF, QUOTE, SPACE } from './syntax.js'

/** Writes a row's fields again without the space before each, and moves its bounds there. */
function closeUp(bytes: Uint8Array, view: DataView, bounds: Int32Array, first: number, last: number): void {
  let start = (bounds[first] + 1) | 0
  bounds[first] = (bytes.length + mended.length - 1) | 0
  for (let slot = first + 1; slot <= last; slot++) {
    const next = (bounds[slot] + 1) | 0
    mended.copy(bytes, view, start, next)
    bounds[slot] = (bytes.length + mended.length - 1) | 0
    start = slot < last && bytes[next] === SPACE ? (next + 1) | 0 : next
  }
  mended.bytes[mended.length - 1] = LF
}

/** A record with nothing but spaces and delimiters may be blank, and takes a closer look. */
function isFilled(bytes: Uint8Array, start: number, end: number, delimiter: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] > SPACE && bytes[at] !== delimiter) return true
  return false
}

/**
 * As `indexRegular`, for input with a space after each delimiter or a delimiter after the last field. It also stops at a
 * record of several lines.
 */
export function indexLoose(bytes: Uint8Array, layout: CsvLayout, index: FieldIndex): void {
  const { marks, bounds } = index
  const { length } = bytes
  const { padded } = layout
  const [delimiter, width, spareFields] = [
    layout.delimiter | 0,
    layout.names.length,
    layout.mostFields - layout.names.length,
  ]
  const view = viewOf(bytes)
  const fieldAfter = (stop: number) => (padded && bytes[stop + 1] === SPACE ? stop + 2 : stop + 1)
  let start = index.at | 0
  let first = Math.imul(index.rows, width + 1)
  let count = first
  let outside = 1
  let closed = -2
  bounds[count++] = start - 1
  if (padded) mended.reserve(length - start)

  for (let base = start & ~31, unread = -1 << start; base < length; base += 32, unread = -1) {
    for (let pending = marks[base >> 5] & unread; pending !== 0; pending &= (pending - 1) | 0) {
      const at = base | (31 ^ Math.clz32(pending & (-pending | 0)))
      const byte = bytes[at]
      if (byte === delimiter) {
        bounds[count] = at
        count = (count + outside) | 0
      } else if (byte === QUOTE) {
        if (outside === 0) {
          const next = at + 1 < length ? bytes[at + 1] : 0
          if (next !== delimiter && next !== LF && next !== CR && next !== QUOTE) return
          closed = at
        } else if (at !== start && at !== closed + 1 && (count === first + 1 || at !== fieldAfter(bounds[count - 1])))
          return
        outside ^= 1
      } else if ((byte === LF || byte === CR) && at >= start) {
        if (outside === 0 || (byte === CR && at + 1 === length)) return
        const last = first + width
        bounds[count] = at
        if (count < last || count > last + spareFields || !isFilled(bytes, start, at, delimiter)) return
        for (let slot = last; slot < count; slot++) if (fieldAfter(bounds[slot]) !== bounds[slot + 1]) return
        if (padded) closeUp(bytes, view, bounds, first, last)
        addRow(index, start, at)
        index.at = start = byte === CR && bytes[at + 1] === LF ? at + 2 : at + 1
        index.line++
        count = first = last + 1
        bounds[count++] = start - 1
      }
    }
  }
}

import { type ByteWriter, viewOf } from '../../../lib/data/byte-writer.js'
import { addRow, type FieldIndex } from './field-index.js'
import { afterLineEnd, CR, type CsvLayout, LF, QUOTE, SPACE } from './syntax.js'

/** The first delimiter, quote or line end at or after `from`, or else the length. */
function nextStop(bytes: Uint8Array, marks: Int32Array, from: number, delimiter: number): number {
  for (let at = from; at < bytes.length; at++) {
    const ahead = marks[at >> 5] >> at
    if (ahead === 0) at |= 31
    else {
      at += 31 ^ Math.clz32(ahead & -ahead)
      const byte = bytes[at]
      if (byte === delimiter || byte === QUOTE || byte === LF || byte === CR) return at
    }
  }
  return bytes.length
}

/** Where the field at `start` ends, unless it is irregular or spans lines; then the stop is a quote or the length. */
function fieldEnd(bytes: Uint8Array, marks: Int32Array, start: number, delimiter: number): number {
  if (bytes[start] !== QUOTE) return nextStop(bytes, marks, start, delimiter)
  let at = start
  while (at < bytes.length && bytes[at] === QUOTE) {
    at = nextStop(bytes, marks, at + 1, QUOTE)
    if (at === bytes.length || bytes[at++] !== QUOTE) return bytes.length
  }
  return at
}

/**
 * As `indexRegular`, for input with a space after each delimiter or a delimiter after the last field. It copies the
 * records without those into `mended`, which will follow the chunk.
 */
export function indexLoose(bytes: Uint8Array, layout: CsvLayout, index: FieldIndex, mended: ByteWriter): void {
  const { delimiter, padded, mostFields } = layout
  const { marks, bounds } = index
  const { length } = bytes
  const width = layout.names.length
  const view = viewOf(bytes)
  const fieldAfter = (stop: number) => (padded && stop + 1 < length && bytes[stop + 1] === SPACE ? stop + 2 : stop + 1)
  mended.reserve(length - index.at)

  while (index.at < length) {
    const kept = mended.length
    let count = index.rows * (width + 1)
    let [start, end, fields, isFilled] = [index.at, index.at, 0, false]
    bounds[count++] = length + kept - 1
    for (; start < length; start = fieldAfter(end)) {
      end = fieldEnd(bytes, marks, start, delimiter)
      if (end === length || (++fields > width && end > start)) break
      if (fields <= width) {
        isFilled ||= end > start && bytes[start] > SPACE
        mended.copy(bytes, view, start, end + 1)
        bounds[count++] = length + mended.length - 1
      }
      if (bytes[end] !== delimiter) break
    }

    const fits = fields === width || (fields > width && fields <= mostFields && end === start)
    const endsLine = end < length && (bytes[end] === LF || bytes[end] === CR)
    const next = fits && isFilled && endsLine ? afterLineEnd(bytes, end, false) : undefined
    if (next === undefined) {
      mended.length = kept
      return
    }
    mended.bytes[mended.length - 1] = LF
    addRow(index, index.at, end)
    index.at = next
    index.line++
  }
}

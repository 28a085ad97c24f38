import type { ByteWriter } from '../../../lib/data/byte-writer.js'
import { CLOSE_BRACE, firstMarked, OPEN_BRACE, QUOTE, specialsIn } from '../../../lib/data/json-scan.js'
import { Copy, type Field } from './fields.js'

/** Room for quotes, `null`, a brace and the words that run past their end. */
const SPARE = 24

/** Appends a row's fields, each after a comma. Cells that need no escapes are copied a word at a time. */
export function writeFields(
  out: ByteWriter,
  fields: readonly Field[],
  row: number,
  from = 0,
  until = fields.length,
): void {
  let { view: target, length: at } = out
  let room = out.bytes.length - SPARE
  for (let column = from; column < until; column++) {
    const field = fields[column]
    if (field.isPresent !== undefined && !field.isPresent(row)) continue
    const { key, keyLength, copy, cell } = field
    const isFilled = copy !== Copy.never && cell.seek(row) && cell.start < cell.end
    const { bytes, view, start } = cell
    const length = isFilled ? (cell.end - start) | 0 : 0
    if (((at + keyLength + length) | 0) > room) {
      out.length = at
      out.reserve(keyLength + length + SPARE)
      target = out.view
      room = out.bytes.length - SPARE
    }
    for (let i = 0; i < key.length; i++) target.setFloat64((at + (i << 3)) | 0, key[i], true)
    at = (at + keyLength) | 0

    if (isFilled && ((start + length + 4) | 0) <= bytes.length) {
      const quotes = copy === Copy.quoted || (copy === Copy.json && cell.quoted) ? 1 : 0
      const to = (at + quotes) | 0
      target.setUint8(at, QUOTE)
      let i = 0
      let marks = 0
      for (; i < length && marks === 0; i = (i + 4) | 0) {
        const word = view.getInt32((start + i) | 0, true)
        target.setInt32((to + i) | 0, word, true)
        marks = specialsIn(word)
      }
      if (marks === 0 || i - 4 + firstMarked(marks) >= length) {
        at = (to + length) | 0
        target.setUint8(at, QUOTE)
        at = (at + quotes) | 0
        continue
      }
    }
    out.length = at
    field.print(out, row)
    at = out.length
    target = out.view
    room = out.bytes.length - SPARE
  }
  out.length = at
}

/** Makes an object of the fields that have been written from `start`, by turning the first comma into a brace. */
export function closeObject(out: ByteWriter, start: number): void {
  out.reserve(2)
  if (out.length === start) out.length++
  out.bytes[start] = OPEN_BRACE
  out.byte(CLOSE_BRACE)
}

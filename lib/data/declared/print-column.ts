import { ByteWriter, copyBytes } from '../byte-writer.js'
import type { DatePart } from '../mask/date-mask.js'
import type { NumberMask } from '../mask/number-mask.js'
import { datePrinter } from '../mask/print-date.js'
import { numberPrinter } from '../mask/print-number.js'
import type { Print } from '../print.js'
import { allocate } from '../scratch.js'
import type { Numbers, Rows, Spans } from '../vector.js'

const LF = 0x0a
const QUOTE = 0x22

const out = new ByteWriter(1 << 12)

function isBare(start: number): boolean {
  const { bytes, length } = out
  for (let at = start; at < length; at++) if (bytes[at] === QUOTE || bytes[at] === LF) return false
  return true
}

function printAll(print: Print, nulls: Uint8Array, rows: Rows, bounds: Int32Array): void {
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    const start = out.length
    if (nulls[row] === 0) print(out, row)
    if (!isBare(start)) {
      const text = out.bytes.toString('utf8', start, out.length)
      out.length = start
      out.text(`"${text.replaceAll('"', '""')}"`)
    }
    bounds[2 * row] = start - 1
    bounds[2 * row + 1] = out.length
  }
}

/** Numbers or dates as the text that `print` gives them. */
export function printedBy(print: Print, { nulls }: Numbers, rows: Rows): Spans {
  const bounds = allocate(Int32Array, 2 * nulls.length).fill(0)
  out.length = 0
  printAll(print, nulls, rows, bounds)
  // Writers copy by whole words, and so look a little past a cell.
  const bytes = allocate(Uint8Array, out.length + 8)
  copyBytes(out.bytes.subarray(0, out.length), bytes)
  const cells = { bytes, bounds, stride: 2, offset: 0, delimiter: LF, nulls }
  return { kind: 'spans', type: 'text', syntax: 'csv', ...cells, notation: undefined }
}

export const printed = (vector: Numbers, mask: NumberMask | DatePart[], rows: Rows): Spans =>
  printedBy(Array.isArray(mask) ? datePrinter(vector, mask) : numberPrinter(vector, mask), vector, rows)

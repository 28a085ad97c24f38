// Writes undecoded cells that are spelled for another syntax or delimiter.

import { viewOf } from '../../../lib/data/byte-writer.js'
import { Cell } from '../../../lib/data/cell.js'
import { onOneLine } from '../../../lib/data/json.js'
import { firstMarked, OPEN_BRACE, OPEN_BRACKET } from '../../../lib/data/json-scan.js'
import type { Print } from '../../../lib/data/print.js'
import { slotOf } from '../../../lib/data/sparse.js'
import { appendQuoted } from '../../../lib/data/text-cells.js'
import type { Spans } from '../../../lib/data/vector.js'
import { isSyntax, out, printText, unusualIn } from './print-text.js'
import { QUOTE } from './syntax.js'

const LETTER_N = 0x6e

/** Columns whose cells lie in the same bytes. */
interface Table {
  bytes: Uint8Array
  view: DataView
  bounds: Int32Array
  offsets: Int32Array
  /** The first byte of a null, or -1. */
  nullMark: number
}

/**
 * Copies the contents of a row's cells a word at a time, each with a delimiter after it. It gives the first column that it
 * has not copied, because its cell has a delimiter, a quote, a backslash or a control character, or for want of room.
 */
function copyPlain(table: Table, base: number, from: number, delimiter: number): number {
  const { bytes, view, bounds, offsets, nullMark } = table
  const { view: target } = out
  const fourDelimiters = Math.imul(delimiter, 0x01010101)
  const [last, room] = [(bytes.length - 4) | 0, (out.bytes.length - 16) | 0]
  let to = out.length | 0
  for (let column = from; column < offsets.length; column++) {
    const at = (base + offsets[column]) | 0
    let start = (bounds[at] + 1) | 0
    let end = bounds[(at + 1) | 0]
    if (end > last || ((to + end - start) | 0) > room) return column
    if (start < end && bytes[start] !== nullMark) {
      const quotes = ((bytes[start] ^ QUOTE) - 1) >>> 31
      start = (start + quotes) | 0
      end = (end - quotes) | 0
      let marks = 0
      for (; start < end && marks === 0; start = (start + 4) | 0, to = (to + 4) | 0) {
        const word = view.getInt32(start, true)
        target.setInt32(to, word, true)
        marks = unusualIn(word, fourDelimiters)
      }
      if (((start - 4 + firstMarked(marks)) | 0) < end && marks !== 0) return column
      to = (to - start + end) | 0
    }
    target.setUint8(to, delimiter)
    to = (to + 1) | 0
    out.length = to
  }
  return offsets.length
}

/** Copies a cell that has no escapes, in quotes if it needs them. */
function copyUnescaped({ bytes, view, start, end }: Cell, delimiter: number): void {
  let at = start
  while (at < end && !isSyntax(bytes[at], delimiter)) at++
  out.reserve(end - start)
  if (at < end) appendQuoted(out, bytes, start, end)
  else out.copy(bytes, view, start, end)
}

function contentPrinter(spans: Spans, delimiter: number): Print {
  const cell = new Cell(spans)
  const isJson = spans.syntax === 'json'
  return (_, row) => {
    if (!cell.seek(row)) return
    if (isJson && !cell.quoted && isNested(cell)) printText(onOneLine(cell.text()), delimiter)
    else if (cell.isEscaped()) printText(cell.text(), delimiter)
    else copyUnescaped(cell, delimiter)
  }
}

const isNested = ({ bytes, start }: Cell) => bytes[start] === OPEN_BRACE || bytes[start] === OPEN_BRACKET

/** Whether a vector's bounds say all that there is to know about its cells. */
export const isDense = ({ nulls, sparse }: Spans) => !nulls && !sparse

/** Prints the contents of one column, or of dense ones that share their bounds, with delimiters between them. */
export function tablePrinter(run: Spans[], delimiter: number): Print {
  const [{ bytes, bounds, stride, syntax, nulls, sparse }] = run
  const offsets = Int32Array.from(run, ({ offset }) => offset)
  const table = { bytes, view: viewOf(bytes), bounds, offsets, nullMark: syntax === 'json' ? LETTER_N : -1 }
  const printers = run.map((spans) => contentPrinter(spans, delimiter))
  return (_, row) => {
    if (nulls?.[row] && syntax === 'csv') return
    const base = Math.imul(sparse ? slotOf(sparse, row) : row, stride)
    for (let column = copyPlain(table, base, 0, delimiter); column < printers.length; ) {
      out.reserve(1)
      printers[column](out, row)
      out.byte(delimiter)
      column = copyPlain(table, base, column + 1, delimiter)
    }
    out.length--
  }
}

import type { Encoder } from '../../../lib/component/format.js'
import { type Batch, columnOf } from '../../../lib/data/batch.js'
import { ByteWriter, viewOf } from '../../../lib/data/byte-writer.js'
import { Cell } from '../../../lib/data/cell.js'
import { formatValue } from '../../../lib/data/convert.js'
import { onOneLine } from '../../../lib/data/json.js'
import { firstMarked, specialsIn } from '../../../lib/data/json-scan.js'
import { type Print, printerOf } from '../../../lib/data/print.js'
import { type Fail, Problem } from '../../../lib/data/problem.js'
import { type Rows, type Spans, type Vector, valueAt } from '../../../lib/data/vector.js'
import { hasUtf8 } from '../../../lib/expression/kernels/match.js'
import { CR, inQuotes, LF, QUOTE } from './syntax.js'

const out = new ByteWriter()

const isSyntax = (code: number, delimiter: number) => code === delimiter || code === QUOTE || code === LF || code === CR

function needsQuotes(text: string, delimiter: number): boolean {
  for (let i = 0; i < text.length; i++) if (isSyntax(text.charCodeAt(i), delimiter)) return true
  return false
}

function printText(text: string, delimiter: number): void {
  const start = out.length
  out.text(needsQuotes(text, delimiter) ? inQuotes(text) : text)
  if (out.length - start > text.length && !hasUtf8(text)) throw new Error('it has half a surrogate pair')
}

/** Whether a vector's cells are already spelled as this output would spell them. */
const isVerbatim = (vector: Vector, delimiter: number): vector is Spans =>
  vector.kind === 'spans' && vector.syntax === 'csv' && vector.delimiter === delimiter && !vector.nulls

/** Copies `count` neighbouring cells at once, with the delimiters between them. */
function runPrinter({ bytes, bounds, stride, offset }: Spans, count: number): Print {
  const view = viewOf(bytes)
  return (_, row) => {
    const start = bounds[row * stride + offset] + 1
    const end = bounds[row * stride + offset + count]
    out.reserve(end - start)
    out.copy(bytes, view, start, end)
  }
}

/** Copies a cell a word at a time, unless it has a delimiter, a quote, a backslash or a control character. */
function copyIfPlain({ bytes, view, start, end }: Cell, fourDelimiters: number): boolean {
  if (((end + 4) | 0) > bytes.length) return false
  out.reserve((end - start) | 0)
  const { view: target, length } = out
  const shift = (length - start) | 0
  for (let at = start; at < end; at = (at + 4) | 0) {
    const word = view.getInt32(at, true)
    target.setInt32((at + shift) | 0, word, true)
    const marks = specialsIn(word) | (((word ^ fourDelimiters) - 0x01010101) & ~word & 0x80808080)
    if (marks !== 0 && at + firstMarked(marks) < end) return false
  }
  out.length = (end + shift) | 0
  return true
}

/** Copies a cell that has no escapes, in quotes if it needs them. */
function copyUnescaped({ bytes, start, end }: Cell, delimiter: number): void {
  let quotes = false
  for (let at = start; at < end && !quotes; at++) quotes = isSyntax(bytes[at], delimiter)
  out.reserve(2 * (end - start) + 2)
  if (quotes) out.byte(QUOTE)
  for (let at = start; at < end; at++) {
    out.byte(bytes[at])
    if (bytes[at] === QUOTE) out.byte(QUOTE)
  }
  if (quotes) out.byte(QUOTE)
}

function contentPrinter(spans: Spans, delimiter: number): Print {
  const cell = new Cell(spans)
  const fourDelimiters = Math.imul(delimiter, 0x01010101)
  return (_, row) => {
    if (!cell.seek(row) || copyIfPlain(cell, fourDelimiters)) return
    if (spans.syntax === 'json' && !cell.quoted) printText(onOneLine(cell.text()), delimiter)
    else if (cell.isEscaped()) printText(cell.text(), delimiter)
    else copyUnescaped(cell, delimiter)
  }
}

function cellPrinter(vector: Vector, delimiter: number): Print {
  if (vector.kind === 'spans') {
    return isVerbatim(vector, delimiter) ? runPrinter(vector, 1) : contentPrinter(vector, delimiter)
  }
  if (vector.kind === 'choice') {
    const printers = vector.options.map((option) => cellPrinter(option, delimiter))
    return (_, row) => printers[vector.picks[row]](out, row)
  }
  // A number or a date needs quotes only if the delimiter is one of its own marks.
  if (vector.kind === 'numbers' && !'+-.:'.includes(String.fromCharCode(delimiter))) {
    const print = vector.spelled ? contentPrinter(vector.spelled, delimiter) : printerOf(vector)
    return (_, row) => (vector.nulls[row] ? undefined : print(out, row))
  }
  return (_, row) => {
    const value = valueAt(vector, row)
    if (value !== null) printText(typeof value === 'string' ? value : formatValue(value, vector.type), delimiter)
  }
}

/** Groups the columns that still stand side by side in their input. */
function runsOf(vectors: Vector[], delimiter: number): { first: Vector; count: number }[] {
  const runs: { first: Vector; count: number }[] = []
  for (const vector of vectors) {
    const run = runs.at(-1)
    const follows =
      run &&
      isVerbatim(run.first, delimiter) &&
      isVerbatim(vector, delimiter) &&
      vector.bounds === run.first.bounds &&
      vector.offset === run.first.offset + run.count
    if (follows) run.count++
    else runs.push({ first: vector, count: 1 })
  }
  return runs
}

/** Copies whole records, and those that follow each other in one go. */
function copyRecords({ bytes, bounds, stride }: Spans, rows: Rows): void {
  const view = viewOf(bytes)
  out.reserve(bytes.length + rows.length)
  for (let i = 0; i < rows.length; i++) {
    const start = bounds[rows[i] * stride] + 1
    let end = bounds[rows[i] * stride + stride - 1]
    while (i + 1 < rows.length && bounds[rows[i + 1] * stride] === end && bytes[end] === LF) {
      end = bounds[rows[++i] * stride + stride - 1]
    }
    out.copy(bytes, view, start, end)
    out.byte(LF)
  }
}

function printRows(printers: Print[], width: number, rows: Rows, delimiter: number, fail: Fail): void {
  for (let i = 0; i < rows.length; i++) {
    const start = out.length
    try {
      for (let column = 0; column < printers.length; column++) {
        out.reserve(1)
        printers[column](out, rows[i])
        out.byte(delimiter)
      }
    } catch (error) {
      out.length = start
      fail(rows[i], new Problem('unwritable', `a value has no text form: ${(error as Error).message}`))
      continue
    }
    // A line of bare delimiters would be read back as a blank line, and not as a row.
    if (out.length - start === width) {
      out.length = start
      out.text(`""${String.fromCharCode(delimiter).repeat(width)}`)
    }
    out.bytes[out.length - 1] = LF
  }
}

/** Writes RFC 4180 with LF line ends. Cells that no stage touched are copied as bytes, quotes and all. */
export function csvEncoder(names: string[], delimiterText: string, header: boolean): Encoder {
  const delimiter = delimiterText.charCodeAt(0)
  // Quoting every mark that could be a delimiter lets a reader tell which one is. A first space would be padding.
  const isMistakable = (name: string) => /[",;|\t\r\n]|^ |^$/.test(name) || name.includes(delimiterText)
  const headerLine = `${names.map((name) => (isMistakable(name) ? inQuotes(name) : name)).join(delimiterText)}\n`
  return {
    parallel: true,
    head: () => Buffer.from(header ? headerLine : ''),
    encode(batch: Batch, fail) {
      const vectors = names.map((name) => columnOf(batch, name))
      const runs = runsOf(vectors, delimiter)
      const [{ first, count }] = runs
      out.length = 0
      if (runs.length === 1 && isVerbatim(first, delimiter) && count === first.stride - 1 && count > 1) {
        copyRecords(first, batch.rows)
      } else {
        const printers = runs.map((run) =>
          run.count > 1 ? runPrinter(run.first as Spans, run.count) : cellPrinter(run.first, delimiter),
        )
        printRows(printers, names.length, batch.rows, delimiter, fail)
      }
      return out.take()
    },
  }
}

/** A row with no columns would be a blank line, which no reader takes for a row. */
export const noColumnsEncoder: Encoder = {
  parallel: true,
  encode({ rows }, fail) {
    for (const row of rows) fail(row, new Problem('unwritable', 'the row has no columns, which CSV cannot show'))
    return new Uint8Array(0)
  },
}

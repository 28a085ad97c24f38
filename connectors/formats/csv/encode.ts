import type { Encoder } from '../../../lib/component/format.js'
import { type Batch, columnOf } from '../../../lib/data/batch.js'
import { ByteWriter, viewOf } from '../../../lib/data/byte-writer.js'
import { Cell } from '../../../lib/data/cell.js'
import { formatValue } from '../../../lib/data/convert.js'
import { onOneLine } from '../../../lib/data/json.js'
import { firstMarked, OPEN_BRACE, OPEN_BRACKET, specialsIn } from '../../../lib/data/json-scan.js'
import { type Print, printerOf } from '../../../lib/data/print.js'
import { type Fail, Problem } from '../../../lib/data/problem.js'
import { allocate } from '../../../lib/data/scratch.js'
import { slotOf } from '../../../lib/data/sparse.js'
import { type Rows, type Spans, type Vector, valueAt } from '../../../lib/data/vector.js'
import { hasUtf8 } from '../../../lib/expression/kernels/match.js'
import { endOfRow } from './end-of-row.js'
import { CR, inQuotes, LF, QUOTE } from './syntax.js'

/** Above this many bytes, a call into Node copies faster than a loop. */
const LONG_RUN = 512

const LETTER_N = 0x6e

const out = new ByteWriter()

const isSyntax = (code: number, delimiter: number) => code === delimiter || code === QUOTE || code === LF || code === CR

/** Marks the bytes of a word that are the delimiter, a quote, a backslash or a control character. */
const unusualIn = (word: number, fourDelimiters: number) =>
  specialsIn(word) | (((word ^ fourDelimiters) - 0x01010101) & ~word & 0x80808080)

/** Whether what has been written from `start` on needs quotes. */
function needsQuotes(start: number, delimiter: number): boolean {
  const { bytes, view, length } = out
  const fourDelimiters = Math.imul(delimiter, 0x01010101)
  let at = start
  while (at < length && unusualIn(view.getInt32(at, true), fourDelimiters) === 0) at = (at + 4) | 0
  for (; at < length; at++) if (isSyntax(bytes[at], delimiter)) return true
  return false
}

function printText(text: string, delimiter: number): void {
  const start = out.length
  out.text(text)
  if (out.length - start > text.length && !hasUtf8(text)) throw new Error('it has half a surrogate pair')
  if (!needsQuotes(start, delimiter)) return
  out.length = start
  out.text(inQuotes(text))
}

/** Whether a vector's cells, null ones aside, are already spelled as this output would spell them. */
const isVerbatim = (spans: Spans, delimiter: number) => spans.syntax === 'csv' && spans.delimiter === delimiter

/** Marks the rows that have a null in some cell. */
function anyNulls(run: Spans[]): Uint8Array | undefined {
  const marks = run.flatMap(({ nulls }) => nulls ?? [])
  if (marks.length < 2) return marks[0]
  const any = allocate(Uint8Array, marks[0].length).fill(0)
  for (const nulls of marks) for (let row = 0; row < any.length; row++) any[row] |= nulls[row]
  return any
}

function printAroundNulls(run: Spans[], view: DataView, row: number): void {
  for (const { bytes, bounds, stride, offset, nulls, delimiter } of run) {
    const start = bounds[row * stride + offset] + 1
    const end = nulls?.[row] ? start : bounds[row * stride + offset + 1]
    out.reserve(end - start + 1)
    out.copy(bytes, view, start, end)
    out.byte(delimiter)
  }
  out.length--
}

/** Copies neighbouring cells at once, with the delimiters between them. */
function runPrinter(run: Spans[]): Print {
  const [{ bytes, bounds, stride, offset }] = run
  const [count, view, nulls] = [run.length, viewOf(bytes), anyNulls(run)]
  return (_, row) => {
    if (nulls?.[row]) return printAroundNulls(run, view, row)
    const start = bounds[row * stride + offset] + 1
    const end = bounds[row * stride + offset + count]
    out.reserve(end - start)
    if (end - start < 8 || end - start > LONG_RUN) out.copy(bytes, view, start, end)
    else copyText(view, start, end)
  }
}

/** Copies eight bytes or more, as floats. Only a NaN could change on the way, and UTF-8 never spells one. */
function copyText(from: DataView, start: number, end: number): void {
  const { view, length } = out
  const shift = (length - start) | 0
  const last = (end - 8) | 0
  for (let at = start; at < last; at = (at + 8) | 0) view.setFloat64((at + shift) | 0, from.getFloat64(at, true), true)
  view.setFloat64((last + shift) | 0, from.getFloat64(last, true), true)
  out.length = (end + shift) | 0
}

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
const isDense = ({ nulls, sparse }: Spans) => !nulls && !sparse

/** Prints the contents of one column, or of dense ones that share their bounds, with delimiters between them. */
function tablePrinter(run: Spans[], delimiter: number): Print {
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

function spansPrinter(run: Spans[], delimiter: number): Print {
  return isVerbatim(run[0], delimiter) ? runPrinter(run) : tablePrinter(run, delimiter)
}

function cellPrinter(vector: Vector, delimiter: number): Print {
  if (vector.kind === 'spans') return spansPrinter([vector], delimiter)
  if (vector.kind === 'choice') {
    const printers = vector.options.map((option) => cellPrinter(option, delimiter))
    return (_, row) => printers[vector.picks[row]](out, row)
  }
  // A number or a date needs quotes only if the delimiter is one of its own marks.
  if (vector.kind === 'numbers' && !'+-.:'.includes(String.fromCharCode(delimiter))) {
    const print = vector.spelled ? tablePrinter([vector.spelled], delimiter) : printerOf(vector)
    return (_, row) => (vector.nulls[row] ? undefined : print(out, row))
  }
  return (_, row) => {
    const value = valueAt(vector, row)
    if (value !== null) printText(typeof value === 'string' ? value : formatValue(value, vector.type), delimiter)
  }
}

/** Whether two neighbouring columns can be printed as one. */
function goTogether(before: Vector, vector: Vector, delimiter: number): boolean {
  if (before.kind !== 'spans' || vector.kind !== 'spans' || vector.bounds !== before.bounds) return false
  if (isVerbatim(before, delimiter)) return isVerbatim(vector, delimiter) && vector.offset === before.offset + 1
  const isAlike = vector.bytes === before.bytes && vector.stride === before.stride && vector.syntax === before.syntax
  return isAlike && isDense(before) && isDense(vector)
}

function runsOf(vectors: Vector[], delimiter: number): Vector[][] {
  const runs: Vector[][] = []
  for (const [column, vector] of vectors.entries()) {
    if (column > 0 && goTogether(vectors[column - 1], vector, delimiter)) runs[runs.length - 1].push(vector)
    else runs.push([vector])
  }
  return runs
}

const isWholeRecord = (run: Spans[], delimiter: number) =>
  run.length > 1 &&
  isVerbatim(run[0], delimiter) &&
  run.length === run[0].stride - 1 &&
  run.every(({ nulls }) => !nulls)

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
    endOfRow,
    encode(batch: Batch, fail) {
      const vectors = names.map((name) => columnOf(batch, name))
      const runs = runsOf(vectors, delimiter)
      out.length = 0
      if (runs.length === 1 && isWholeRecord(runs[0] as Spans[], delimiter))
        copyRecords(vectors[0] as Spans, batch.rows)
      else {
        const printers = runs.map((run) =>
          run.length > 1 ? spansPrinter(run as Spans[], delimiter) : cellPrinter(run[0], delimiter),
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

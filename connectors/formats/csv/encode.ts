import type { Encoder } from '../../../lib/component/format.js'
import { type Batch, columnOf } from '../../../lib/data/batch.js'
import { viewOf } from '../../../lib/data/byte-writer.js'
import { formatValue } from '../../../lib/data/convert.js'
import { type Print, printerOf } from '../../../lib/data/print.js'
import { type Fail, Problem } from '../../../lib/data/problem.js'
import { allocate } from '../../../lib/data/scratch.js'
import { type Rows, type Spans, type Vector, valueAt } from '../../../lib/data/vector.js'
import { endOfRow } from './end-of-row.js'
import { isDense, tablePrinter } from './print-contents.js'
import { out, printText } from './print-text.js'
import { inQuotes, LF } from './syntax.js'

/** Above this many bytes, a call into Node copies faster than a loop. */
const LONG_RUN = 512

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

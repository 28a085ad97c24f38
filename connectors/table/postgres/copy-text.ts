// Rows in the text format of COPY: tabs between cells, \N for null, and a backslash before what would be syntax.

import type { TableColumn } from '../../../lib/component/table.js'
import { type Batch, columnOf } from '../../../lib/data/batch.js'
import { ByteWriter } from '../../../lib/data/byte-writer.js'
import { Cell } from '../../../lib/data/cell.js'
import { firstMarked, LF, specialsIn } from '../../../lib/data/json-scan.js'
import { type Print, printerOf } from '../../../lib/data/print.js'
import { type Fail, Problem } from '../../../lib/data/problem.js'
import { read } from '../../../lib/data/read.js'
import { type Rows, type Spans, type Vector, valueAt } from '../../../lib/data/vector.js'
import { checkScale, jsonReader, type TextAt, textReader, wouldChange } from '../cells.js'
import { Failures, halfSurrogate } from '../failures.js'
import { parameterText } from './types.js'

const TAB = 0x09
const NULL = 0x4e5c

const escapes: Record<string, string> = { '\\': '\\\\', '\t': '\\t', '\n': '\\n', '\r': '\\r' }
const hasNul = new Problem('does_not_fit', 'PostgreSQL cannot store text that has a NUL character')

const out = new ByteWriter()

function printNull(): void {
  out.reserve(3)
  out.view.setUint16(out.length, NULL, true)
  out.length += 2
}

function textPrinter(textAt: TextAt, column: TableColumn, fail: Fail): Print {
  const { length: longest = Number.POSITIVE_INFINITY, scale } = column
  // Times, intervals and arrays go as text, whose fractions the server would round.
  const tooFine = scale === undefined ? undefined : new RegExp(`\\.\\d{${Math.max(scale, 0)}}0*[1-9]`)
  return (_, row) => {
    const text = textAt(row)
    if (text === null) return printNull()
    if (text.length > longest && [...text].length > longest) fail(row, wouldChange(text, 'cut', column))
    if (tooFine?.test(text)) fail(row, wouldChange(text, 'rounded', column))
    if (!/[\\\t\n\r\0\ud800-\udfff]/.test(text)) return out.text(text)
    if (text.includes('\0')) fail(row, hasNul)
    if (!text.isWellFormed()) fail(row, halfSurrogate)
    out.text(text.replace(/[\\\t\n\r]/g, (mark) => escapes[mark]))
  }
}

/** Copies a cell a word at a time, unless it has a quote, a backslash or a control character. */
function copyIfPlain({ bytes, view, start, end }: Cell): boolean {
  if (((end + 4) | 0) > bytes.length) return false
  out.reserve((end - start) | 0)
  const { view: target, length } = out
  const shift = (length - start) | 0
  for (let at = start; at < end; at = (at + 4) | 0) {
    const word = view.getInt32(at, true)
    target.setInt32((at + shift) | 0, word, true)
    const marks = specialsIn(word)
    if (marks !== 0 && at + firstMarked(marks) < end) return false
  }
  out.length = (end + shift) | 0
  return true
}

/** Leaves `otherwise` the cells that cannot be copied as they are. */
function spanPrinter(spans: Spans, emptyIsNull: boolean, longest: number, otherwise: Print): Print {
  const cell = new Cell(spans)
  return (_, row) => {
    if (!cell.seek(row) || (emptyIsNull && cell.start === cell.end)) printNull()
    else if (cell.end - cell.start > longest || !copyIfPlain(cell)) otherwise(out, row)
  }
}

function printerFor(column: TableColumn, vector: Vector, { rows, size }: Batch, fail: Fail): Print {
  const { type, length = 2 ** 30 - 1 } = column
  if (type === 'json') return textPrinter(jsonReader(vector, rows, size, fail), column, fail)
  if (type === 'text') {
    const print = textPrinter(textReader(vector, rows, size, fail), column, fail)
    return vector.kind === 'spans' && column.scale === undefined
      ? spanPrinter(vector, vector.type === 'untyped', length, print)
      : print
  }
  const typed = read(vector, type, rows, size, fail)
  if (typed.kind === 'values')
    return textPrinter((row) => parameterText({ type, value: valueAt(typed, row) }), column, fail)
  checkScale(typed, column, rows, fail)
  const digits = printerOf(typed)
  const print = typed.spelled ? spanPrinter(typed.spelled, true, length, digits) : digits
  return (_, row) => (typed.nulls[row] ? printNull() : print(out, row))
}

/** Fills `ends`, which starts with a zero, with where each row ends. A row that has failed takes no room. */
function printRows(printers: Print[], rows: Rows, ends: Int32Array, failures: Failures): void {
  for (let i = 0, count = 0; i < rows.length; i++) {
    const failed = failures.count
    for (let column = 0; column < printers.length; column++) {
      printers[column](out, rows[i])
      out.byte(TAB)
    }
    out.bytes[out.length - 1] = LF
    if (failures.count > failed) out.length = ends[count]
    else ends[++count] = out.length
  }
}

/** `rows[i]` lies between `ends[i]` and `ends[i + 1]`. */
export function copyText(columns: readonly TableColumn[], batch: Batch, fail: Fail) {
  const failures = new Failures(fail)
  const printers = columns.map((each) => printerFor(each, columnOf(batch, each.name), batch, failures.in(each.name)))
  const ends = new Int32Array(batch.rows.length + 1)
  out.length = 0
  printRows(printers, failures.sound(batch.rows), ends, failures)
  return { rows: failures.sound(batch.rows), ends, bytes: out.take() }
}

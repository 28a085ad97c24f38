import { Fault } from '../../../lib/component/errors.js'
import type { Encoder } from '../../../lib/component/format.js'
import { namesOf, type Schema } from '../../../lib/component/schema.js'
import { columnOf } from '../../../lib/data/batch.js'
import { ByteWriter } from '../../../lib/data/byte-writer.js'
import { Cell } from '../../../lib/data/cell.js'
import { formatValue } from '../../../lib/data/convert.js'
import { isQuantity } from '../../../lib/data/declared/declared.js'
import { type Print, printerOf } from '../../../lib/data/print.js'
import { Problem, quoted } from '../../../lib/data/problem.js'
import { type Vector, valueAt } from '../../../lib/data/vector.js'
import { CR, LF, SPACE } from '../csv/syntax.js'
import { cutTo, type FixedField, leftToRight } from './fields.js'

const out = new ByteWriter()
const cellOut = new ByteWriter(256)

function printText(into: ByteWriter, text: string): void {
  // Half a surrogate pair has no UTF-8. A line end in its place fails the row.
  into.text(text.isWellFormed() ? text : '\n')
}

function printerFor(vector: Vector): Print {
  if (vector.kind === 'choice') {
    const printers = vector.options.map(printerFor)
    return (into, row) => printers[vector.picks[row]](into, row)
  }
  if (vector.kind === 'spans') {
    const cell = new Cell(vector)
    return (into, row) => {
      if (!cell.seek(row)) return
      into.reserve(cell.end - cell.start)
      if (cell.isEscaped()) printText(into, cell.text())
      else into.copy(cell.bytes, cell.view, cell.start, cell.end)
    }
  }
  if (vector.kind === 'numbers') {
    const print = printerOf(vector)
    return (into, row) => {
      if (!vector.nulls[row]) print(into, row)
    }
  }
  return (into, row) => {
    const value = valueAt(vector, row)
    if (value !== null) printText(into, formatValue(value, vector.type))
  }
}

/** The characters in `cellOut`, or infinity if one of them ends a line. */
function countCharacters(): number {
  const { bytes, length } = cellOut
  let count = 0
  for (let at = 0; at < length; at++) {
    if (bytes[at] === LF || bytes[at] === CR) return Number.POSITIVE_INFINITY
    if ((bytes[at] & 0xc0) !== 0x80) count++
  }
  return count
}

function pad(count: number): void {
  const { bytes, length } = out
  for (let i = 0; i < count; i++) bytes[length + i] = SPACE
  out.length = length + count
}

interface Slot {
  name: string
  /** The spaces between this field and the one before. */
  gap: number
  length: number
  alignsRight: boolean
}

function printLine(slots: Slot[], printers: Print[], row: number): Problem | undefined {
  const start = out.length
  for (let i = 0; i < slots.length; i++) {
    const { name, gap, length, alignsRight } = slots[i]
    cellOut.length = 0
    printers[i](cellOut, row)
    const spare = length - countCharacters()
    if (spare < 0) {
      out.length = start
      const why = Number.isFinite(spare) ? `is longer than its ${length} characters` : 'cannot stand on one line'
      return new Problem('unwritable', `${quoted(cellOut.bytes.toString('utf8', 0, cellOut.length))} ${why}`).in(name)
    }
    out.reserve(gap + spare + cellOut.length + 1)
    pad(alignsRight ? gap + spare : gap)
    out.copy(cellOut.bytes, cellOut.view, 0, cellOut.length)
    if (!alignsRight) pad(spare)
  }
  out.byte(LF)
  return undefined
}

function headerLine(slots: Slot[]): Buffer {
  const printerOfName =
    ({ name, length }: Slot): Print =>
    (into) =>
      into.text(cutTo(length, name.replace(/[\r\n]/g, ' ')))
  out.length = 0
  printLine(slots, slots.map(printerOfName), 0)
  return Buffer.from(out.bytes.subarray(0, out.length))
}

/** Numbers stand at the right of their fields, and all else at the left. A value that does not fit fails its row. */
export function fixedEncoder(fields: FixedField[], schema: Schema, header: boolean): Encoder {
  const strays = namesOf(schema).filter((name) => !fields.some((field) => field.name === name))
  if (strays.length > 0) {
    throw new Fault(`no fixed-width field holds ${strays.join(', ')}`, {
      hint: 'Give each a length, or drop it before the sink.',
    })
  }
  const slots = leftToRight(fields).map(({ name, start, end, declared }, index, sorted) => ({
    name,
    gap: start - (sorted[index - 1]?.end ?? 0),
    length: end - start,
    alignsRight: isQuantity(declared.type ?? schema.columns.find((column) => column.name === name)?.type),
  }))
  return {
    parallel: true,
    head: () => (header ? headerLine(slots) : Buffer.alloc(0)),
    encode(batch, fail) {
      const printers = slots.map(({ name }) => printerFor(columnOf(batch, name)))
      out.length = 0
      for (const row of batch.rows) {
        const problem = printLine(slots, printers, row)
        if (problem) fail(row, problem)
      }
      return out.take()
    },
  }
}

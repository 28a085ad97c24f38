// Computed texts as UTF-8 cells, which no string is made for, and which writers copy as they copy those of a file.

import { ByteWriter, copyBytes } from './byte-writer.js'
import { Cell } from './cell.js'
import { type Print, printerOf } from './print.js'
import { branchesOf } from './rows.js'
import { allocate } from './scratch.js'
import type { Numbers, Rows, Spans, Vector } from './vector.js'

const [LF, CR, QUOTE, COMMA] = Buffer.from('\n\r",')

/** A column that is longer than this is left as strings, which can share their parts. */
export const MOST_TEXT_BYTES = 64 << 20

/** Gathers a column: each row's text is appended to `out`, and then kept. */
class TextCells {
  readonly out = new ByteWriter(1 << 12)

  private start = 0
  private bounds: Int32Array = new Int32Array(0)
  private nulls: Uint8Array | undefined

  begin(size: number): this {
    this.start = this.out.length = 0
    this.bounds = allocate(Int32Array, 2 * size).fill(0)
    this.nulls = undefined
    return this
  }

  keep(row: number): void {
    this.bounds[2 * row] = this.start - 1
    this.bounds[2 * row + 1] = this.start = this.out.length
  }

  /** Takes back what has been appended since the last row was kept. */
  discard(): void {
    this.out.length = this.start
  }

  keepNull(row: number): void {
    this.nulls ??= allocate(Uint8Array, this.bounds.length / 2).fill(0)
    this.nulls[row] = 1
    this.keep(row)
  }

  finish(): Spans {
    const { out, bounds, nulls } = this
    // One search of the whole column costs far less than a look at each cell.
    const written = out.bytes.subarray(0, out.length)
    const delimiter = written.includes(COMMA) ? LF : COMMA
    if ([QUOTE, LF, CR].some((mark) => written.includes(mark))) this.quoteWhereNeeded()
    // Writers copy by whole words, and so look a little past a cell.
    const bytes = allocate(Uint8Array, out.length + 8)
    copyBytes(out.bytes.subarray(0, out.length), bytes)
    const layout = { bytes, bounds, stride: 2, offset: 0, delimiter }
    return { kind: 'spans', type: 'text', syntax: 'csv', ...layout, nulls, notation: undefined }
  }

  private quoteWhereNeeded(): void {
    const { out, bounds } = this
    const { bytes } = out
    for (let row = 0; 2 * row < bounds.length; row++) {
      const [start, end] = [bounds[2 * row] + 1, bounds[2 * row + 1]]
      let at = start
      while (at < end && bytes[at] !== QUOTE && bytes[at] !== LF && bytes[at] !== CR) at++
      if (at >= end) continue
      appendQuoted(out, bytes, start, end)
      this.keep(row)
    }
  }
}

export type { TextCells }

const cells = new TextCells()

/** Only one column can be gathered at a time. */
export const beginTextCells = (size: number): TextCells => cells.begin(size)

/** Appends some bytes as a quoted cell of CSV. */
export function appendQuoted(out: ByteWriter, bytes: Uint8Array, start: number, end: number): void {
  out.reserve(2 * (end - start) + 3)
  out.byte(QUOTE)
  for (let at = start; at < end; at++) {
    out.byte(bytes[at])
    if (bytes[at] === QUOTE) out.byte(QUOTE)
  }
  out.byte(QUOTE)
}

function addPrinted(print: Print, nulls: Uint8Array, rows: Rows): true {
  for (let i = 0; i < rows.length; i++) {
    if (nulls[rows[i]] === 1) cells.keepNull(rows[i])
    else {
      print(cells.out, rows[i])
      cells.keep(rows[i])
    }
  }
  return true
}

/** Gives false for a value that is no string, has half a surrogate pair, or finds no room. */
function addString(row: number, text: unknown): boolean {
  const { out } = cells
  const start = out.length
  if (typeof text !== 'string' || start + text.length > MOST_TEXT_BYTES) return false
  out.text(text)
  cells.keep(row)
  return out.length - start === text.length || text.isWellFormed()
}

function addStrings(values: unknown[], rows: Rows): boolean {
  for (let i = 0; i < rows.length; i++) {
    const value = values[rows[i]] ?? null
    if (value === null) cells.keepNull(rows[i])
    else if (!addString(rows[i], value)) return false
  }
  return true
}

function addCells(cell: Cell, rows: Rows): boolean {
  const { out } = cells
  for (let i = 0; i < rows.length; i++) {
    if (!cell.seek(rows[i])) cells.keepNull(rows[i])
    else if (cell.isEscaped() || out.length > MOST_TEXT_BYTES) {
      if (!addString(rows[i], cell.text())) return false
    } else {
      out.reserve(cell.end - cell.start)
      out.copy(cell.bytes, cell.view, cell.start, cell.end)
      cells.keep(rows[i])
    }
  }
  return true
}

/** Some rows of a vector. */
export interface Branch {
  vector: Vector
  rows: Rows
}

function add({ vector, rows }: Branch): boolean {
  if (vector.kind === 'choice') return branchesOf(vector, rows).every(add)
  if (vector.kind === 'numbers') return addPrinted(printerOf(vector), vector.nulls, rows)
  return vector.kind === 'spans' ? addCells(new Cell(vector), rows) : addStrings(vector.values, rows)
}

/** The texts of several vectors as one. It gives nothing where they are strings already, or cannot all be UTF-8. */
export function mergeTexts(branches: Branch[], size: number): Spans | undefined {
  if (branches.every(({ vector }) => vector.kind === 'values')) return undefined
  cells.begin(size)
  return branches.every(add) ? cells.finish() : undefined
}

/** Numbers or dates as the text that `print` gives them. */
export function printedBy(print: Print, { nulls }: Numbers, rows: Rows): Spans {
  cells.begin(nulls.length)
  addPrinted(print, nulls, rows)
  return cells.finish()
}

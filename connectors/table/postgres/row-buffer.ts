// Turns the server's rows into spans. The driver would make an array for each row, and a string for each cell.

import type { Decoded } from '../../../lib/component/format.js'
import type { Column } from '../../../lib/component/schema.js'
import { ByteWriter } from '../../../lib/data/byte-writer.js'
import { jsonCells } from '../../../lib/data/json-cells.js'
import { COMMA, CR, LF, QUOTE } from '../../../lib/data/json-scan.js'
import type { Fail } from '../../../lib/data/problem.js'
import { read } from '../../../lib/data/read.js'
import { allRows } from '../../../lib/data/rows.js'
import { type Spans, type Vector, valuesOf } from '../../../lib/data/vector.js'
import { decodeReceived } from '../selection.js'

const FULL_BYTES = 1 << 19
const MOST_CELLS = 1 << 17
const PLUS = 0x2b

const isSyntax = new Uint8Array(256)
for (const byte of [QUOTE, COMMA, LF, CR]) isSyntax[byte] = 1

/** Reads cells that are spelled as the server spells them. */
export function typed(cells: Vector, { type }: Column, size: number, fail: Fail): Vector {
  const rows = allRows(size)
  if (type === 'text') return cells
  if (type === 'json') return jsonCells(cells, rows, size, fail)
  if (type !== 'bytes') return read(cells, type, rows, size, fail)
  const texts = read(cells, 'text', rows, size, fail).values as (string | null)[]
  return valuesOf(
    'bytes',
    texts.map((text) => (text === null ? null : Buffer.from(text.slice(2), 'hex'))),
  )
}

/** Gathers rows as CSV, with the bounds of their cells. */
export class RowBuffer {
  size = 0
  private readonly out = new ByteWriter(FULL_BYTES + (1 << 16))
  private readonly mostRows: number
  private readonly bounds: Int32Array
  /** Column after column. */
  private readonly nulls: Uint8Array
  private readonly isTimestamp: boolean[]
  private line = 1

  constructor(
    private readonly columns: readonly Column[],
    private readonly source: string,
  ) {
    this.mostRows = Math.ceil(MOST_CELLS / (columns.length + 1))
    this.bounds = new Int32Array(this.mostRows * (columns.length + 1))
    this.nulls = new Uint8Array(this.mostRows * columns.length)
    this.isTimestamp = columns.map(({ type }) => type === 'timestamp')
  }

  get isFull(): boolean {
    return this.size === this.mostRows || this.out.length >= FULL_BYTES
  }

  /** Adds the cells of a DataRow message, each of which follows its length. */
  add(bytes: Uint8Array, view: DataView, start: number, end: number): void {
    const { out, bounds, nulls, isTimestamp, mostRows } = this
    const width = isTimestamp.length
    const row = this.size++
    out.reserve(2 * (end - start))
    const target = out.bytes
    let to = out.length
    let bound = row * (width + 1)
    bounds[bound++] = to - 1
    for (let column = 0, at = start; column < width; column++) {
      const length = view.getInt32(at)
      const first = at + 4
      at = length < 0 ? first : first + length
      nulls[column * mostRows + row] = length >>> 31
      // The session is in UTC, and with no `+00` a timestamp takes the quick way through `read`.
      const last = isTimestamp[column] && length > 3 && bytes[at - 3] === PLUS ? at - 3 : at
      let needsQuotes = 0
      for (let from = first; from < last; from++) {
        needsQuotes |= isSyntax[bytes[from]]
        target[to++] = bytes[from]
      }
      if (needsQuotes) to = copyInQuotes(bytes, first, last, target, to - (last - first))
      bounds[bound++] = to
      target[to++] = COMMA
    }
    out.length = to
  }

  take(): Decoded {
    const { size, columns, mostRows } = this
    const stride = columns.length + 1
    const shared = { bytes: this.out.take(), bounds: this.bounds.slice(0, size * stride), stride, delimiter: COMMA }
    const received = columns.map((column, offset) => {
      const nulls = this.nulls.slice(offset * mostRows, offset * mostRows + size)
      const cells: Spans = { kind: 'spans', type: 'text', syntax: 'csv', ...shared, offset, nulls, notation: undefined }
      return { name: column.name, cells, decode: (fail: Fail) => typed(cells, column, size, fail) }
    })
    this.size = 0
    this.line += size
    return decodeReceived(received, size, this.source, this.line - size)
  }
}

function copyInQuotes(bytes: Uint8Array, start: number, end: number, target: Uint8Array, at: number): number {
  let to = at
  target[to++] = QUOTE
  for (let from = start; from < end; from++) {
    if (bytes[from] === QUOTE) target[to++] = QUOTE
    target[to++] = bytes[from]
  }
  target[to++] = QUOTE
  return to
}

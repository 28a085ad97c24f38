import { ByteWriter } from '../../../lib/data/byte-writer.js'
import { NULL_BOUND, type Ranges } from '../../../lib/data/messages.js'
import { allocate } from '../../../lib/data/scratch.js'
import type { Rows } from '../../../lib/data/vector.js'

/** Ranges by row number, from what `write` appends for each row. Where it gives false, the row's range is null. */
export function rangesOf(
  { rows, size }: { rows: Rows; size: number },
  write: (out: ByteWriter, row: number) => unknown,
): Ranges {
  const out = new ByteWriter(1024)
  const bounds = allocate(Int32Array, 2 * size)
  for (let i = 0; i < rows.length; i++) {
    const start = out.length
    const isNull = write(out, rows[i]) === false
    bounds[2 * rows[i]] = isNull ? NULL_BOUND : start
    bounds[2 * rows[i] + 1] = isNull ? NULL_BOUND : out.length
  }
  return { bytes: new Uint8Array(out.bytes.buffer, 0, out.length), bounds }
}

/** Appends text as UTF-8, or bytes. Gives false for null. */
export function writeCell(out: ByteWriter, cell: unknown): boolean {
  if (typeof cell === 'string') out.text(cell)
  else if (cell instanceof Uint8Array) {
    out.reserve(cell.length)
    out.bytes.set(cell, out.length)
    out.length += cell.length
  }
  return cell !== null && cell !== undefined
}

/** Ranges by row number as ranges by place in `rows`. */
export function inOrderOf(rows: Rows, { bytes, bounds }: Ranges): Ranges {
  const picked = allocate(Int32Array, 2 * rows.length)
  for (let i = 0; i < rows.length; i++) {
    picked[2 * i] = bounds[2 * rows[i]]
    picked[2 * i + 1] = bounds[2 * rows[i] + 1]
  }
  return { bytes, bounds: picked }
}

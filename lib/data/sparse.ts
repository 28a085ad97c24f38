import type { Batch } from './batch.js'
import type { Rows, Vector } from './vector.js'

const ROWS_IN_A_PIECE = 64
/** With no more columns than this, pieces cost more than the empty cells that they spare. */
const FEW_COLUMNS = 256

/** A row's place among the bounds of a sparse vector: from 1 if it is listed, and else 0, where no cell is. */
export function slotOf(listed: Rows, row: number): number {
  let [low, high] = [0, listed.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if (listed[middle] < row) low = middle + 1
    else high = middle
  }
  return low < listed.length && listed[low] === row ? low + 1 : 0
}

export const listedRows = (vector: Vector): Rows | undefined => (vector.kind === 'spans' ? vector.sparse : undefined)

/**
 * Parts a batch with sparse columns into small ones, each without the columns that none of its rows has. Work on every
 * cell then grows with the cells that there are, and not with rows times keys.
 */
export function narrowPieces(batch: Batch): Batch[] {
  if (batch.columns.size <= FEW_COLUMNS || ![...batch.columns.values()].some(listedRows)) return [batch]
  const pieceOf = (row: number) => Math.floor(row / ROWS_IN_A_PIECE)
  const pieces = Array.from({ length: pieceOf(batch.size) + 1 }, () => ({
    columns: new Map<string, Vector>(),
    rows: [] as number[],
  }))
  for (const row of batch.rows) pieces[pieceOf(row)].rows.push(row)
  for (const [name, vector] of batch.columns) {
    const listed = listedRows(vector)
    if (listed) for (const row of listed) pieces[pieceOf(row)].columns.set(name, vector)
    else for (const { columns } of pieces) columns.set(name, vector)
  }
  return pieces.map(({ columns, rows }) => ({ ...batch, columns, rows: Int32Array.from(rows) }))
}

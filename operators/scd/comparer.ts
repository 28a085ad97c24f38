import type { TableColumn } from '../../lib/component/table.js'
import { type Batch, columnOf } from '../../lib/data/batch.js'
import { KeyTable } from '../../lib/data/keys/key-table.js'
import type { Fail } from '../../lib/data/problem.js'
import { read } from '../../lib/data/read.js'
import { valueAt, wholeAt } from '../../lib/data/vector.js'
import type { Whole } from '../../lib/data/whole.js'
import { keysIn } from './incoming.js'
import type { Shape } from './shape.js'

/** Some rows, ours or the table's, in which equal keys and equal values have equal numbers. */
export interface Compared {
  keys: Int32Array
  /** For the tracked columns together. */
  values: Int32Array
  /** For each column of `Shape.previous`: the number of the tracked cell, that cell, and its own. */
  parts: { values: Int32Array; cell(row: number): unknown; previous(row: number): unknown }[]
  /** In microseconds. */
  validFrom(row: number): Whole | null
  validTo(row: number): Whole | null
  surrogateKey(row: number): Whole | null
}

/** Compares by value, with a null equal to a null, whatever the database's collation. Batches have the table's types. */
export class Comparer {
  private readonly keys = new KeyTable()
  private readonly values = new KeyTable()
  private readonly parts = new KeyTable()

  constructor(private readonly shape: Shape) {}

  /** Ours come first. A key of the table's that is not among them is `ABSENT`. */
  keysOf(batch: Batch, whose: 'ours' | 'theirs'): Int32Array {
    return this.keys[whose === 'ours' ? 'add' : 'find'](keysIn(batch, this.shape.key), batch.rows)
  }

  compare(batch: Batch, whose: 'ours' | 'theirs', fail: Fail): Compared {
    const { tracked, previous, validFrom, validTo, surrogateKey } = this.shape
    const { rows, size } = batch
    const method = whose === 'ours' ? 'add' : 'find'
    function scalars({ name, type }: TableColumn) {
      if (!batch.columns.has(name)) return () => null
      const cells = read(columnOf(batch, name), type, rows, size, fail)
      return (row: number) => valueAt(cells, row)
    }
    function wholes(column: TableColumn | undefined, type: 'int' | 'timestamp') {
      if (!column || !batch.columns.has(column.name)) return () => null
      const cells = read(columnOf(batch, column.name), type, rows, size, fail)
      return (row: number) => (cells.nulls[row] ? null : wholeAt(cells, row))
    }
    return {
      keys: this.keysOf(batch, whose),
      values: this.values[method](keysIn(batch, tracked), rows),
      parts: previous.map(({ column, of }) => ({
        values: this.parts[method](keysIn(batch, [of]), rows),
        cell: scalars(of),
        previous: scalars(column),
      })),
      validFrom: wholes(validFrom, 'timestamp'),
      validTo: wholes(validTo, 'timestamp'),
      surrogateKey: wholes(surrogateKey, 'int'),
    }
  }
}

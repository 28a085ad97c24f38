import type { Keys } from '../../lib/data/key.js'
import { grown } from '../../lib/data/key-arrays.js'
import { KeyTable } from '../../lib/data/key-table.js'
import { allRows, rowsMarked } from '../../lib/data/rows.js'
import { newNumbers, type Vector } from '../../lib/data/vector.js'
import type { Accumulator } from './accumulator.js'

export class Counts {
  protected counts = new Float64Array(0)

  reserve(groups: number): void {
    this.counts = grown(this.counts, groups)
  }

  slice(start: number, end: number): Vector {
    return { ...newNumbers('int', end - start), values: this.counts.slice(start, end) }
  }
}

export class RowCount extends Counts implements Accumulator {
  add(_: unknown, groups: Int32Array): void {
    const { counts } = this
    for (let row = 0; row < groups.length; row++) counts[groups[row]]++
  }
}

export class ValueCount extends Counts implements Accumulator<Uint8Array> {
  add(nulls: Uint8Array, groups: Int32Array): void {
    const { counts } = this
    for (let row = 0; row < groups.length; row++) counts[groups[row]] += 1 - nulls[row]
  }
}

export class DistinctCount extends Counts implements Accumulator<Keys> {
  private readonly seen = new KeyTable()

  add(pairs: Keys, groups: Int32Array): void {
    const rows = rowsMarked(allRows(groups.length), pairs.nulls, 0)
    let next = this.seen.size
    const ids = this.seen.add(pairs, rows)
    for (let i = 0; i < rows.length; i++) {
      if (ids[rows[i]] !== next) continue
      this.counts[groups[rows[i]]]++
      next++
    }
  }
}

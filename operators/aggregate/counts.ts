import type { Keys } from '../../lib/data/keys/key.js'
import { KeyTable } from '../../lib/data/keys/key-table.js'
import { allRows, rowsMarked } from '../../lib/data/rows.js'
import { newNumbers, type Vector } from '../../lib/data/vector.js'
import type { Accumulator } from './accumulator.js'
import type { Ledger } from './ledger.js'

class Counts {
  protected readonly field: number

  constructor(protected readonly ledger: Ledger) {
    this.field = ledger.claim(1)
  }

  slice(start: number, end: number): Vector {
    const { fields, width } = this.ledger
    const result = newNumbers('int', end - start)
    for (let group = start; group < end; group++) result.values[group - start] = fields[group * width + this.field]
    return result
  }
}

export class RowCount extends Counts implements Accumulator {
  post(_: unknown, groups: Int32Array, from: number, to: number): void {
    const { fields, width } = this.ledger
    for (let row = from; row < to; row++) fields[groups[row] * width + this.field]++
  }
}

export class ValueCount extends Counts implements Accumulator<Uint8Array> {
  post(nulls: Uint8Array, groups: Int32Array, from: number, to: number): void {
    const { fields, width } = this.ledger
    for (let row = from; row < to; row++) fields[groups[row] * width + this.field] += 1 - nulls[row]
  }
}

export class DistinctCount extends Counts implements Accumulator<Keys> {
  private readonly seen = new KeyTable()

  add(pairs: Keys, groups: Int32Array): void {
    const rows = rowsMarked(allRows(groups.length), pairs.nulls, 0)
    const { fields, width } = this.ledger
    let next = this.seen.size
    const ids = this.seen.add(pairs, rows)
    for (let i = 0; i < rows.length; i++) {
      if (ids[rows[i]] !== next) continue
      fields[groups[rows[i]] * width + this.field]++
      next++
    }
  }
}

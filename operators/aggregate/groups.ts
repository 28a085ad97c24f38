import type { Column } from '../../lib/component/schema.js'
import { type Batch, noColumns } from '../../lib/data/batch.js'
import type { Keys } from '../../lib/data/key.js'
import { KeyTable } from '../../lib/data/key-table.js'
import { allRows } from '../../lib/data/rows.js'
import type { Vector } from '../../lib/data/vector.js'
import type { Accumulator } from './accumulator.js'
import type { Measure } from './measures.js'
import { First } from './picks.js'

const GROUPS_IN_A_BATCH = 1 << 13

/** Some rows, as far as an aggregate needs them. */
export interface Digest {
  size: number
  /** Left out when all rows are one group. */
  keys: Keys | undefined
  by: Vector[]
  operands: unknown[]
}

/** The groups of an aggregate, numbered in first-seen order. */
export class Groups {
  private readonly table = new KeyTable()
  private readonly keyCells: First[]
  private readonly accumulators: Accumulator[]

  constructor(
    private readonly keys: readonly Column[],
    private readonly measures: readonly Measure[],
  ) {
    this.keyCells = keys.map(({ type }) => new First(type))
    this.accumulators = measures.map(({ start }) => start())
    this.reserve()
  }

  /** With no keys there is one group, even of no rows. */
  private get count(): number {
    return this.keys.length > 0 ? this.table.size : 1
  }

  add({ size, keys, by, operands }: Digest): void {
    const before = this.count
    const groups = keys ? this.table.add(keys, allRows(size)) : new Int32Array(size)
    if (this.count > before) {
      this.reserve()
      for (const [index, cells] of this.keyCells.entries()) cells.add(by[index], groups)
    }
    for (const [index, { operand }] of this.measures.entries()) this.accumulators[index].add(operands[operand], groups)
  }

  /** Batches with a column for each key and each call. A row's position is its group's number, from 1. */
  *batches(source: string): Generator<Batch> {
    const names = [...this.keys, ...this.measures.map(({ column }) => column)].map(({ name }) => name)
    const states = [...this.keyCells, ...this.accumulators]
    for (let start = 0; start < this.count; start += GROUPS_IN_A_BATCH) {
      const size = Math.min(GROUPS_IN_A_BATCH, this.count - start)
      const columns = new Map(states.map((state, index) => [names[index], state.slice(start, start + size)]))
      const rows = allRows(size)
      const origin = { source, firstLine: start + 1, lines: rows, records: { kind: 'columns', columns } } as const
      yield { size, rows, columns, hidden: noColumns, origin }
    }
  }

  private reserve(): void {
    for (const state of [...this.keyCells, ...this.accumulators]) state.reserve(this.count)
  }
}

import type { Column } from '../../lib/component/schema.js'
import { type Batch, noColumns } from '../../lib/data/batch.js'
import { encodeKeys, type Keys } from '../../lib/data/keys/key.js'
import { KeyTable } from '../../lib/data/keys/key-table.js'
import { repeatsIn } from '../../lib/data/repeats.js'
import { allRows } from '../../lib/data/rows.js'
import { allocate, withScratch } from '../../lib/data/scratch.js'
import type { Rows, Vector } from '../../lib/data/vector.js'
import { lastingCopy, lastingKeys, lastingVector } from '../summary/lasting.js'
import type { Accumulator } from './accumulator.js'
import { Ledger } from './ledger.js'
import type { Measure, State } from './measures.js'
import { First } from './picks.js'

const GROUPS_IN_A_BATCH = 1 << 13

/** Which group each of some rows is in. */
export interface Membership {
  keys: Keys
  /** The cells that each key was made from. */
  cells: Vector[]
  /** Each row's place among the keys. Left out when each row has a key of its own. */
  ids: Int32Array | undefined
}

/** One of the columns that make a group: as it was written, and as it is compared. */
interface KeyColumn {
  cells: Vector
  compared: Vector
}

export function membershipOf(by: readonly KeyColumn[], rows: Rows, size: number): Membership {
  const vectors = by.map(({ compared }) => compared)
  const { firsts = rows, ids } = repeatsIn(vectors, rows, size) ?? {}
  return {
    keys: lastingKeys(encodeKeys(vectors, firsts, size), firsts),
    cells: by.map(({ cells }) => lastingVector(cells, firsts)),
    ids: ids && lastingCopy(ids),
  }
}

/** Some rows, as far as an aggregate needs them. */
export interface Digest {
  size: number
  /** Left out when all rows are one group. */
  membership: Membership | undefined
  operands: unknown[]
}

function renumbered(ids: Int32Array, numbers: Int32Array): Int32Array {
  for (let row = 0; row < ids.length; row++) ids[row] = numbers[ids[row]]
  return ids
}

/** The groups of an aggregate, numbered in first-seen order. */
export class Groups {
  private readonly table = new KeyTable()
  private readonly ledger = new Ledger()
  private readonly keyCells: First[]
  private readonly accumulators: Map<State, Accumulator>

  constructor(
    private readonly keys: readonly Column[],
    private readonly measures: readonly Measure[],
  ) {
    this.keyCells = keys.map(({ type }) => new First(type))
    const states = new Set(measures.map(({ state }) => state))
    this.accumulators = new Map(Array.from(states, (state) => [state, state.start(this.ledger)]))
    this.reserve()
  }

  /** With no keys there is one group, even of no rows. */
  private get count(): number {
    return this.keys.length > 0 ? this.table.size : 1
  }

  add({ size, membership, operands }: Digest): void {
    withScratch(() => {
      const groups = membership ? this.groupsOf(membership) : allocate(Int32Array, size).fill(0)
      const accumulators = [...this.accumulators.values()]
      const copies = Array.from(this.accumulators.keys(), ({ operand }) => operands[operand])
      for (const [at, accumulator] of accumulators.entries()) accumulator.add?.(copies[at], groups)
      this.ledger.inBlocks(groups, (from, to) => {
        for (let at = 0; at < accumulators.length; at++) accumulators[at].post?.(copies[at], groups, from, to)
      })
    })
  }

  /** Batches with a column for each key and each call. A row's position is its group's number, from 1. */
  *batches(source: string): Generator<Batch> {
    for (let start = 0; start < this.count; start += GROUPS_IN_A_BATCH) {
      const size = Math.min(GROUPS_IN_A_BATCH, this.count - start)
      const columns = new Map(this.keys.map(({ name }, at) => [name, this.keyCells[at].slice(start, start + size)]))
      for (const { column, state, wanted } of this.measures) {
        columns.set(column.name, (this.accumulators.get(state) as Accumulator).slice(start, start + size, wanted))
      }
      const rows = allRows(size)
      const origin = { source, firstLine: start + 1, lines: rows, records: { kind: 'columns', columns } } as const
      yield { size, rows, columns, hidden: noColumns, origin }
    }
  }

  private groupsOf({ keys, cells, ids }: Membership): Int32Array {
    const before = this.count
    const groups = this.table.add(keys, allRows(keys.starts.length))
    if (this.count > before) {
      this.reserve()
      for (const [index, held] of this.keyCells.entries()) held.add(cells[index], groups)
    }
    return ids ? renumbered(ids, groups) : groups
  }

  private reserve(): void {
    for (const state of [this.ledger, ...this.keyCells, ...this.accumulators.values()]) state.reserve?.(this.count)
  }
}

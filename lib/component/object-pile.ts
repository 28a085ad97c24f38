import { inspect } from 'node:util'
import { withRows } from '../data/batch.js'
import { ObjectCells } from '../data/object-cells.js'
import { batchOfCells, isRow } from '../data/objects.js'
import { Problem } from '../data/problem.js'
import type { BadRecord, Decoded } from './format.js'
import type { Pile } from './gather.js'

const BATCH_BYTES = 1 << 18
const MOST_ROWS = 4096

const notARow = new Problem('not_a_row', 'a row must be an object; to read text or bytes, give a format')

/** What a source's objects held when they were given. */
export interface Piled {
  size: number
  cells: Map<string, unknown[]>
  /** The values that were no objects. */
  bad: BadRecord[]
}

/** Takes objects apart as they come, since a producer may fill one again while its earlier rows still wait. */
export class ObjectPile implements Pile<unknown, Piled> {
  private cells = new ObjectCells(0)
  private bad: BadRecord[] = []
  private weight = 0

  get size(): number {
    return this.cells.size
  }

  get isFull(): boolean {
    return this.weight >= BATCH_BYTES || this.cells.size >= MOST_ROWS
  }

  add(value: unknown): void {
    if (isRow(value)) this.weight += this.cells.add(value, true)
    else this.addBad(inspect(value, { breakLength: Number.POSITIVE_INFINITY }))
  }

  take(): Piled {
    const { cells, bad, size } = this
    this.cells = new ObjectCells(size)
    this.bad = []
    this.weight = 0
    return { size, cells: cells.finish(), bad }
  }

  private addBad(record: string): void {
    this.bad.push({ line: this.size, record, problem: notARow })
    this.weight += record.length + this.cells.add({}, false)
  }
}

export function pileUp(values: readonly unknown[]): Piled {
  const pile = new ObjectPile()
  for (const value of values) pile.add(value)
  return pile.take()
}

export function decodePiled({ size, cells, bad }: Piled, source: string, firstLine: number): Decoded {
  const batch = batchOfCells(cells, size, source, firstLine)
  const lines = new Set(bad.map(({ line }) => line))
  return {
    batch:
      bad.length > 0
        ? withRows(
            batch,
            batch.rows.filter((row) => !lines.has(row)),
          )
        : batch,
    bad,
  }
}

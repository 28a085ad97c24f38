import { Fault } from '../../lib/component/errors.js'
import { type ReturnedRows, shown } from '../../lib/component/returned-rows.js'
import type { Batch } from '../../lib/data/batch.js'
import { cellsOf, isRow, objectsOfCells, type Row } from '../../lib/data/objects.js'
import { take } from '../../lib/data/take.js'
import type { Rows } from '../../lib/data/vector.js'

/** Some rows that went into a transform, copied, since it may hold them for longer than their chunk lasts. */
interface Given {
  batch: Batch
  cells: unknown[][]
}

interface Parent {
  given: Given
  place: number
}

/** A row that came out of a transform, and the one that went in as the same object, if any did. */
export interface Traced {
  row: Row
  parent: Parent | undefined
}

/** Knows a row's object again when it comes out, so that it keeps its origin and its types. */
export class Lineage {
  private readonly parents = new WeakMap<object, Parent>()
  private line = 1

  constructor(
    private readonly stage: string,
    private readonly returned: ReturnedRows,
  ) {}

  objectsOf(whole: Batch, rows: Rows): Row[] {
    const batch = take(whole, rows)
    const given = { batch, cells: cellsOf(batch, batch.rows) }
    const objects = objectsOfCells([...batch.columns.keys()], given.cells, batch.size)
    for (const [place, object] of objects.entries()) this.parents.set(object, { given, place })
    return objects
  }

  /** It copies the value, which a step such as `scan` goes on changing. */
  readonly trace = (value: unknown): Traced =>
    isRow(value) ? { row: { ...value }, parent: this.parents.get(value) } : { row: value as Row, parent: undefined };

  /** A batch for each run of rows that went in together. */
  *batchesOf(traced: Traced[]): Generator<Batch> {
    for (let start = 0, end = 0; start < traced.length; start = end) {
      const given = traced[start].parent?.given
      while (end < traced.length && traced[end].parent?.given === given) end++
      const run = traced.slice(start, end)
      const objects = run.map(({ row }) => (isRow(row) ? row : refuse(row)))
      if (given) {
        const places = Int32Array.from(run, ({ parent }) => parent?.place as number)
        yield this.returned.toNewBatch(given.batch, { rows: given.batch.rows, cells: given.cells }, objects, places)
      } else yield this.returned.toOwnBatch(objects, this.stage, this.line)
      this.line += objects.length
    }
  }
}

function refuse(value: unknown): never {
  const hint = 'Make objects of the values with map, or after batch or collect, part the lists with sequence.'
  throw new Fault(`the stream gave ${shown(value)}, but a row must be an object`, { hint })
}

import { grown } from '../../lib/data/arrays.js'
import { ByteWriter } from '../../lib/data/byte-writer.js'
import { Cell } from '../../lib/data/cell.js'
import { allRows } from '../../lib/data/rows.js'
import { takeVector } from '../../lib/data/take.js'
import type { Notation, Type } from '../../lib/data/types.js'
import { newVector, type Spans, setValue, type Vector, valueAt } from '../../lib/data/vector.js'

const MOST_BYTES = 2 ** 31 - 1

/** What a held cell is. One that was never decoded has a syntax, and is held as its bytes. */
interface Form extends Partial<Pick<Spans, 'syntax' | 'delimiter'>> {
  type: Type
  notation?: Notation
}

/** The form of a group that holds null. */
const NULL = 0

/** A group's bytes have the bounds of a span, and then the end of their room. */
const BOUNDS = 3

export type Hold = (group: number, row: number) => void

/** One cell for each group, which comes back with its own type and spelling. */
export class HeldCells {
  private readonly forms: Form[]
  private picks = new Uint16Array(0)
  private readonly values: unknown[] = []
  private readonly sources = new ByteWriter(256)
  private bounds = new Int32Array(0)

  constructor(private readonly type: Type) {
    this.forms = [{ type }]
  }

  /** Groups that have been given no cell hold null. */
  reserve(count: number): void {
    this.picks = grown(this.picks, count)
  }

  holderOf(vector: Vector): Hold {
    if (vector.kind === 'choice') {
      const holders = vector.options.map((option) => this.holderOf(option))
      return (group, row) => holders[vector.picks[row]](group, row)
    }
    if (vector.kind === 'spans') return this.spanHolderOf(vector)
    const pick = this.pickOf({ type: vector.type, notation: vector.kind === 'values' ? vector.notation : undefined })
    while (this.values.length < this.picks.length) this.values.push(null)
    return (group, row) => {
      this.values[group] = valueAt(vector, row)
      this.picks[group] = pick
    }
  }

  slice(start: number, end: number): Vector {
    const picks = this.picks.slice(start, end)
    if (picks.every((pick) => pick === picks[0])) return this.optionOf(picks[0], picks, start)
    const options = this.forms.map((_, pick) => this.optionOf(pick, picks, start))
    return { kind: 'choice', type: this.type, picks, options }
  }

  private spanHolderOf(spans: Spans): Hold {
    const { type, notation, syntax, delimiter } = spans
    const pick = this.pickOf({ type, notation, syntax, delimiter })
    const cell = new Cell(spans)
    this.bounds = grown(this.bounds, BOUNDS * this.picks.length)
    return (group, row) => {
      const isNull = !cell.seek(row)
      const quotes = cell.quoted ? 1 : 0
      this.picks[group] = isNull ? NULL : pick
      if (!isNull)
        this.holdBytes(BOUNDS * group, cell.bytes, cell.start - quotes, Math.max(0, cell.end - cell.start) + 2 * quotes)
    }
  }

  private holdBytes(at: number, from: Uint8Array, start: number, length: number): void {
    const { bounds, sources } = this
    if (bounds[at] + 1 + length > bounds[at + 2]) {
      // Doubling bounds the room that a group leaves behind as its cells grow.
      const room = Math.max(length, 2 * (bounds[at + 2] - bounds[at] - 1))
      if (sources.length + room > MOST_BYTES)
        throw new RangeError("the groups' cells of one column take more than 2 GiB")
      sources.reserve(room)
      bounds[at] = sources.length - 1
      bounds[at + 2] = sources.length += room
    }
    const { bytes } = sources
    const base = bounds[at] + 1
    for (let i = 0; i < length; i++) bytes[base + i] = from[start + i]
    bounds[at + 1] = base + length
  }

  /** The cells of one form among the groups from `start`. Rows of other forms hold arbitrary cells. */
  private optionOf(pick: number, picks: Uint16Array, start: number): Vector {
    const { type, notation, syntax, delimiter = 0 } = this.forms[pick]
    if (syntax) {
      this.bounds = grown(this.bounds, BOUNDS * this.picks.length)
      const bytes = new Uint8Array(this.sources.bytes.buffer)
      const layout = { bytes, bounds: this.bounds, stride: BOUNDS, offset: BOUNDS * start, delimiter }
      const spans: Spans = { kind: 'spans', type: type as Spans['type'], syntax, ...layout, nulls: undefined, notation }
      return takeVector(spans, allRows(picks.length))
    }
    const vector = newVector(type, picks.length)
    for (let row = 0; row < picks.length; row++) {
      setValue(vector, row, pick !== NULL && picks[row] === pick ? this.values[start + row] : null)
    }
    return vector.kind === 'values' ? { ...vector, notation } : vector
  }

  private pickOf(form: Form): number {
    const signature = JSON.stringify(form)
    const pick = this.forms.findIndex((other, at) => at !== NULL && JSON.stringify(other) === signature)
    return pick < 0 ? this.forms.push(form) - 1 : pick
  }
}

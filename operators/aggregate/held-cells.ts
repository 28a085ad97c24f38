import { ByteWriter, joinBytes } from '../../lib/data/byte-writer.js'
import { Cell } from '../../lib/data/cell.js'
import { bufferOf } from '../../lib/data/convert.js'
import type { Notation, Type } from '../../lib/data/types.js'
import { newVector, type Spans, setValue, type Vector, valueAt } from '../../lib/data/vector.js'

/** A slice this long keeps the text around it alive. */
const SHORTEST_SLICE = 13

/** What a held value is. A JSON cell is held as its source, which keeps every digit of a number. */
interface Form {
  type: Type
  isSource: boolean
  notation: Notation | undefined
}

export type Hold = (group: number, row: number) => void

/** One cell for each group, which comes back with its own type and spelling. */
export class HeldCells {
  private readonly values: unknown[] = []
  private readonly picks: number[] = []
  private readonly forms: Form[] = []
  private readonly signatures: string[] = []

  constructor(private readonly type: Type) {}

  /** Groups that have been given no cell hold null. */
  reserve(count: number): void {
    while (this.values.length < count) {
      this.values.push(null)
      this.picks.push(0)
    }
  }

  holderOf(vector: Vector): Hold {
    if (vector.kind === 'choice') {
      const holders = vector.options.map((option) => this.holderOf(option))
      return (group, row) => holders[vector.picks[row]](group, row)
    }
    const isSource = vector.kind === 'spans' && vector.syntax === 'json'
    const notation = vector.kind === 'numbers' ? undefined : vector.notation
    const pick = this.pickOf({ type: vector.type, isSource, notation })
    const read = vector.kind === 'spans' ? spanReader(vector) : (row: number) => valueAt(vector, row)
    return (group, row) => {
      this.values[group] = read(row)
      this.picks[group] = pick
    }
  }

  slice(start: number, end: number): Vector {
    const picks = Uint16Array.from(this.picks.slice(start, end))
    const values = this.values.slice(start, end)
    const forms = this.forms.length > 0 ? this.forms : [{ type: this.type, isSource: false, notation: undefined }]
    const options = forms.map((form, pick) => {
      const own = values.map((value, row) => (picks[row] === pick ? value : null))
      return form.isSource ? spansOf(form, own as (string | null)[]) : vectorOf(form, own)
    })
    return options.length === 1 ? options[0] : { kind: 'choice', type: this.type, picks, options }
  }

  private pickOf(form: Form): number {
    const signature = JSON.stringify(form)
    if (!this.signatures.includes(signature)) {
      this.signatures.push(signature)
      this.forms.push(form)
    }
    return this.signatures.indexOf(signature)
  }
}

function spanReader(spans: Spans): (row: number) => string | null {
  const cell = new Cell(spans)
  const buffer = bufferOf(spans.bytes)
  return (row) => {
    if (!cell.seek(row)) return null
    if (spans.syntax === 'json') return buffer.toString('utf8', cell.start - +cell.quoted, cell.end + +cell.quoted)
    const isLong = cell.end - cell.start >= SHORTEST_SLICE
    return isLong && !cell.isEscaped() ? buffer.toString('utf8', cell.start, cell.end) : cell.text()
  }
}

function vectorOf({ type, notation }: Form, values: unknown[]): Vector {
  const vector = newVector(type, values.length)
  for (let row = 0; row < values.length; row++) setValue(vector, row, values[row])
  return vector.kind === 'values' ? { ...vector, notation } : vector
}

function spansOf({ type, notation }: Form, sources: (string | null)[]): Spans {
  const out = new ByteWriter()
  const bounds = new Int32Array(2 * sources.length)
  for (let row = 0; row < sources.length; row++) {
    bounds[2 * row] = out.length - 1
    out.text(sources[row] ?? 'null')
    bounds[2 * row + 1] = out.length
  }
  const bytes = joinBytes([out.bytes.subarray(0, out.length)])
  const layout = { bytes, bounds, stride: 2, offset: 0, delimiter: 0 }
  return { kind: 'spans', type: type as Spans['type'], syntax: 'json', ...layout, nulls: undefined, notation }
}

import type { Schema } from '../component/schema.js'
import { type Batch, columnOf } from '../data/batch.js'
import { formatValue } from '../data/convert.js'
import { jsReader, read } from '../data/read.js'
import { weighBatch } from '../data/weigh.js'
import type { Table } from './protocol.js'

const HEAVIEST_SAMPLE = 2 << 20
const MOST_SHOWN_ROWS = 200
const MOST_SHOWN_COLUMNS = 200
const LONGEST_CELL = 1000

/** Each row's cell as a file would hold it. */
function textsOf(batch: Batch, name: string): (string | null)[] {
  const vector = columnOf(batch, name)
  if (vector.type !== 'json') {
    const { values } = read(vector, 'text', batch.rows, batch.size, () => {})
    return Array.from(batch.rows, (row) => (values[row] as string | null) ?? null)
  }
  const cellAt = jsReader(vector)
  return Array.from(batch.rows, (row) => {
    try {
      return (cellAt(row) ?? null) === null ? null : formatValue(cellAt(row), 'json')
    } catch {
      return '[a value that has no text]'
    }
  })
}

/** Some of the rows that have left by one port: the first ones, or after `refresh` the latest. */
export class Sample {
  readonly batches: Batch[] = []
  private size = 0
  private weight = 0

  constructor(
    private readonly bound: Schema,
    private readonly most: number,
    /** How many more rows the port's tap is to copy. */
    readonly wanted = new Int32Array(new SharedArrayBuffer(4)),
  ) {
    this.refresh()
  }

  refresh(): void {
    this.wanted[0] = this.most
  }

  add(copied: Batch): void {
    // Several threads may have answered one demand.
    const batch = { ...copied, rows: copied.rows.subarray(0, this.wanted[0]) }
    if (batch.rows.length === 0) return
    this.batches.push(batch)
    this.size += batch.rows.length
    this.weight += weighBatch(batch)
    this.wanted[0] = this.weight > HEAVIEST_SAMPLE ? 0 : this.wanted[0] - batch.rows.length
    while (this.batches.length > 1 && (this.size > this.most || this.weight > 2 * HEAVIEST_SAMPLE)) {
      const oldest = this.batches.shift() as Batch
      this.size -= oldest.rows.length
      this.weight -= weighBatch(oldest)
    }
  }

  /** With the columns that only the rows have shown, and nothing that ties it to the stages above. */
  get schema(): Schema {
    const { columns, openAt, hidden, notation } = this.bound
    const seen = new Set(this.batches.flatMap((batch) => [...batch.columns.keys()]))
    const known = columns.filter(({ name, presumed }) => !presumed || seen.has(name))
    const types = new Map(known.map(({ name, type }) => [name, type]))
    for (const name of openAt ? seen : []) if (!types.has(name)) types.set(name, 'json')
    return { columns: Array.from(types, ([name, type]) => ({ name, type })), hidden, notation }
  }

  table(hide: (text: string) => string): Table {
    const columns = this.schema.columns.slice(0, MOST_SHOWN_COLUMNS)
    const shown = (text: string | null) => text && shortened(hide(text))
    const rows: Table['rows'] = []
    for (const whole of this.batches) {
      const batch = { ...whole, rows: whole.rows.subarray(0, MOST_SHOWN_ROWS - rows.length) }
      const cells = columns.map(({ name }) => textsOf(batch, name))
      rows.push(...Array.from(batch.rows, (_, index) => cells.map((texts) => shown(texts[index]))))
    }
    return { columns: columns.map(({ name, type }) => ({ name: hide(name), type })), rows, sampled: this.size }
  }
}

const shortened = (text: string) => (text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}…` : text)

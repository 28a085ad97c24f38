import { Fault } from '../../lib/component/errors.js'
import type { Selection, Session, TableColumn } from '../../lib/component/table.js'
import { type Batch, columnOf, withRows } from '../../lib/data/batch.js'
import { formatJson } from '../../lib/data/json.js'
import { ABSENT } from '../../lib/data/keys/key-table.js'
import { objectsOf } from '../../lib/data/objects.js'
import type { Fail } from '../../lib/data/problem.js'
import type { Whole } from '../../lib/data/whole.js'
import type { Comparer } from './comparer.js'
import { only, readAs } from './incoming.js'
import { type Ledger, type Version, versionAt } from './ledger.js'
import type { Shape } from './shape.js'
import type { Statements } from './statements.js'

/** A key may have any number of ended versions, so they are read for this many keys at a time. */
const KEYS_AT_ONCE = 2000

const byTime = (a: Version, b: Version) => Math.sign(Number(a.from) - Number(b.from)) || Number(a.to) - Number(b.to)

/** Rows of ours, and the table's current rows for their keys. */
export interface Meeting {
  ours: Batch
  current: Batch[]
}

/** Reads into a ledger what the table has for the keys of a batch. */
export class History {
  private readonly columns: TableColumn[]

  private constructor(
    private readonly shape: Shape,
    private readonly current: Selection,
    private readonly ended: Selection | undefined,
  ) {
    this.columns = comparedColumns(shape)
  }

  static async of(session: Session, shape: Shape, sql: Statements): Promise<History> {
    const select = (which: 'current' | 'ended') => session.select({ query: sql.select(comparedColumns(shape), which) })
    return new History(shape, await select('current'), shape.validTo && (await select('ended')))
  }

  /** The current rows for the keys of ours. */
  currentFor(ours: Batch): Promise<Batch[]> {
    return this.fetch(this.current, ours)
  }

  readCurrent(ledger: Ledger, comparer: Comparer, current: Batch[]): void {
    for (const batch of current) {
      const theirs = comparer.compare(batch, 'theirs', this.unreadable)
      for (const row of batch.rows) {
        const key = theirs.keys[row]
        if (key === ABSENT) continue
        if (ledger.current[key]) throw this.twoCurrent(batch, row)
        ledger.current[key] = versionAt(theirs, row, true)
      }
    }
  }

  /** Keeps of each key's ended versions those in the time that our rows span, and the last. */
  async readPast(ledger: Ledger, comparer: Comparer, ours: Batch): Promise<void> {
    const spans = new Map<number, { row: number; first: Whole; last: Whole }>()
    for (const row of ours.rows) {
      const [key, time] = [ledger.ours.keys[row], ledger.ours.validFrom(row) as Whole]
      const span = spans.get(key)
      if (!span) spans.set(key, { row, first: time, last: time })
      else if (time < span.first) span.first = time
      else if (time > span.last) span.last = time
    }
    const rows = Int32Array.from(spans.values(), ({ row }) => row)
    for (let from = 0; from < rows.length; from += KEYS_AT_ONCE) {
      const found = new Map<number, Version[]>()
      const asked = withRows(ours, rows.subarray(from, from + KEYS_AT_ONCE))
      for (const batch of await this.fetch(this.ended as Selection, asked)) {
        const theirs = comparer.compare(batch, 'theirs', this.unreadable)
        for (const row of batch.rows) {
          const version = versionAt(theirs, row, true)
          if (!found.get(theirs.keys[row])?.push(version)) found.set(theirs.keys[row], [version])
        }
      }
      for (const key of asked.rows.map((row) => ledger.ours.keys[row])) {
        const { first, last } = spans.get(key) as { first: Whole; last: Whole }
        const versions = found.get(key)?.sort(byTime)
        const matters = (version: Version) =>
          version === versions?.at(-1) || (version.from <= last && (version.to as Whole) >= first)
        if (versions) ledger.past.set(key, versions.filter(matters))
      }
    }
  }

  private async fetch(selection: Selection, ours: Batch): Promise<Batch[]> {
    const batches = await selection.fetch(only(ours, this.shape.key), this.unreadable)
    return batches.map((batch) => {
      const typed = (column: TableColumn) => readAs(column, columnOf(batch, column.name), batch, this.unreadable)
      return { ...batch, columns: new Map(this.columns.map((column) => [column.name, typed(column)])) }
    })
  }

  private readonly unreadable: Fail = (_row, { message }) => {
    throw new Fault(`${this.shape.table.name} has a row that cannot be read: ${message}`, { hint: 'Correct it.' })
  }

  private twoCurrent(batch: Batch, row: number): Fault {
    const [key] = objectsOf(only(batch, this.shape.key), Int32Array.of(row))
    const hint = 'Remove or end all but one of them, or check key and type.'
    return new Fault(`${this.shape.table.name} has several current rows for the key ${formatJson(key)}`, { hint })
  }
}

const comparedColumns = ({ key, tracked, previous, validFrom, validTo, surrogateKey }: Shape): TableColumn[] =>
  [...key, ...tracked, ...previous.map(({ column }) => column), validFrom, validTo, surrogateKey].filter(
    (column) => column !== undefined,
  )

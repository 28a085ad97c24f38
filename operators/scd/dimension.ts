import { Fault } from '../../lib/component/errors.js'
import {
  type Database,
  type NewColumn,
  Refusal,
  type Session,
  type Table,
  type TableColumn,
} from '../../lib/component/table.js'
import type { Batch } from '../../lib/data/batch.js'
import { batchOfObjects } from '../../lib/data/objects.js'
import type { Fail } from '../../lib/data/problem.js'
import { repeated } from '../../lib/data/vector.js'
import type { Whole } from '../../lib/data/whole.js'
import { flagFor, rowsFor } from './changes.js'
import { History } from './history.js'
import { only } from './incoming.js'
import type { Ledger } from './ledger.js'
import { asKept } from './round-trip.js'
import { type Shape, shapeOf, writtenColumns } from './shape.js'
import { Statements } from './statements.js'
import { type SurrogateKeys, surrogateKeysOf } from './surrogate-keys.js'
import type { Wanted } from './wanted.js'

/** A dimension for the length of one transaction. */
export interface Dimension {
  shape: Shape
  history: History | undefined
  surrogateKeys: SurrogateKeys | undefined
  /** Gives rows as the table would give them back. */
  asKept(ours: Batch, fail: Fail): Promise<Batch>
  /** Remembers keys until the transaction ends. */
  remember(as: 'seen' | 'fresh', ours: Batch): Promise<void>
  /** Gives the keys that were remembered as fresh, among some. */
  freshAmong(ours: Batch): Promise<Batch[]>
  /** Writes all of a ledger's changes, or throws and writes none. */
  write(ledger: Ledger, ours: Batch): Promise<void>
  /** Ends the versions of the keys that were not seen. Those that start after `time` are left. */
  closeMissing(time: Whole): Promise<{ closed: number; left: number }>
}

const refuse: Fail = (_row, { message }) => {
  throw new Refusal(message)
}

/** Throws once the load is over, since a session would take a throw from within it for the database's own refusal. */
async function loadAll(session: Session, table: Table, batch: Batch): Promise<void> {
  const failures: Parameters<Fail>[] = []
  await session.load(table, batch, (...failure) => void failures.push(failure))
  if (failures.length > 0) refuse(...failures[0])
}

/** Makes the table if it is missing, and locks it, so that what is read of it stays true until the commit. */
export async function lockDimension(database: Database, wanted: Wanted, first: Batch | undefined): Promise<Dimension> {
  const { options, own, key } = wanted
  const found = await database.describe(options.table)
  const primaryKey = own.surrogateKey ? [own.surrogateKey] : own.validTo ? [] : key.map(({ name }) => name)
  const table = found ?? (await database.create(options.table, wanted.newColumns(first), primaryKey))
  await database.lock(table)
  const shape = shapeOf(wanted, table)
  const sql = new Statements(database, shape)
  if (!found) for (const index of sql.indexes()) await database.execute(index)
  const surrogateKeys = shape.surrogateKey && (await surrogateKeysOf(database, shape, sql))
  return new LockedDimension(database, shape, sql, await History.of(database, shape, sql), surrogateKeys)
}

class LockedDimension implements Dimension {
  private readonly staged = new Map<string, Table>()

  constructor(
    private readonly database: Database,
    readonly shape: Shape,
    private readonly sql: Statements,
    readonly history: History,
    readonly surrogateKeys: SurrogateKeys | undefined,
  ) {}

  asKept(ours: Batch, fail: Fail): Promise<Batch> {
    return asKept(this.database, (columns) => this.staging('kept', columns), this.shape, ours, fail)
  }

  async remember(as: 'seen' | 'fresh', ours: Batch): Promise<void> {
    const { key } = this.shape
    // A key that does not fit the table is not in it either.
    if (ours.rows.length > 0) await this.database.load(await this.staging(as, key), only(ours, key), () => {})
  }

  async freshAmong(ours: Batch): Promise<Batch[]> {
    const fresh = this.staged.get('fresh')
    if (!fresh || ours.rows.length === 0) return []
    const selection = await this.database.select({ query: `SELECT * FROM ${fresh.sql}` })
    return selection.fetch(only(ours, this.shape.key), refuse)
  }

  async write({ changed, added }: Ledger, ours: Batch): Promise<void> {
    const { shape, sql } = this
    const written = writtenColumns(shape)
    const rewritten = written.filter((column) => column !== shape.surrogateKey && !shape.key.includes(column))
    const steps = [
      { name: 'update', versions: changed, columns: [...shape.key, ...(shape.validTo ? this.endColumns : rewritten)] },
      { name: 'insert', versions: added, columns: written },
    ] as const
    const due = steps.filter(({ versions }) => versions.length > 0)
    if (due.length === 0) return
    // A staging table that was made within the undone work would go with it.
    for (const { name, columns } of due) await this.staging(name, columns)
    await this.database.atomically(async (session) => {
      for (const { name, versions, columns } of due) {
        const staged = await this.staging(name, columns)
        await loadAll(session, staged, only(rowsFor(versions, ours, shape), columns))
        const count = await session.execute(sql[name](staged))
        await session.empty(staged)
        if (count === versions.length) continue
        const hint = 'Check its triggers, and that it spells its keys as its types do.'
        throw new Fault(`${shape.table.name} took ${count} rows of an ${name} of ${versions.length}`, { hint })
      }
    })
  }

  async closeMissing(time: Whole): Promise<{ closed: number; left: number }> {
    const { database, sql, endColumns } = this
    const [seen, ending] = [await this.staging('seen', this.shape.key), await this.staging('ending', endColumns)]
    const cellOf = (column: TableColumn) =>
      column === this.shape.validTo ? repeated('timestamp', time, 1) : repeated(column.type, flagFor(column, false), 1)
    const columns = new Map(endColumns.map((column) => [column.name, cellOf(column)]))
    await loadAll(database, ending, { ...batchOfObjects([{}], 'scd'), columns })
    await database.execute(sql.indexOf(seen))
    const closed = await database.execute(sql.closeMissing(seen, ending))
    const [{ n }] = await database.query(sql.countMissing(seen))
    return { closed, left: Number(n) }
  }

  private get endColumns(): TableColumn[] {
    return [this.shape.validTo, this.shape.currentFlag].filter((column) => column !== undefined)
  }

  private async staging(name: string, columns: readonly NewColumn[]): Promise<Table> {
    const table = this.staged.get(name) ?? (await this.database.staging(columns))
    this.staged.set(name, table)
    return table
  }
}

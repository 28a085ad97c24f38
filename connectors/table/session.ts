import { Fault } from '../../lib/component/errors.js'
import type {
  NewColumn,
  Result,
  Selecting,
  Selection,
  Session,
  SqlParams,
  Table,
  TableColumn,
} from '../../lib/component/table.js'
import { Turns } from '../../lib/component/turns.js'
import type { Batch } from '../../lib/data/batch.js'
import type { Fail } from '../../lib/data/problem.js'
import { type Connection, listOf, plain, type Route } from './connection.js'
import { deliver } from './deliver.js'
import { withKeys } from './keys.js'
import {
  definitionsOf,
  emptying,
  hasUniqueKey,
  mergeRoutes,
  removalRoute,
  type StagedRoute,
  stagingTable,
  upsertClause,
} from './routes.js'
import { openSelection } from './selection.js'
import { bindStatements } from './statements.js'
import { checkNewNames, findTable, parseTableName, qualified } from './table-names.js'

/** The staging tables of a connection's transaction. */
export class Stagings {
  readonly names: string[] = []
  /** By what they are for. */
  readonly routes = new Map<string, Route>()

  newName(): string {
    this.names.push(`millrace_staging_${this.names.length + 1}`)
    return this.names[this.names.length - 1]
  }
}

function columnsFor(table: Table, batch: Batch): TableColumn[] {
  return Array.from(batch.columns.keys(), (name) => {
    const column = table.columns.find((each) => each.name === name)
    if (column) return column
    throw new Fault(`${table.name} has no column ${name}`)
  })
}

export class TableSession implements Session {
  protected readonly turns = new Turns()

  constructor(
    protected readonly connection: Connection,
    protected stagings: Stagings,
  ) {}

  describe(table: string): Promise<Table | undefined> {
    return this.turns.take(() => findTable(this.connection, table))
  }

  run(sql: string, params: SqlParams = {}): Promise<Result> {
    return this.turns.take(async () => {
      let result: Result = { changes: 0, columns: [], rows: [] }
      for (const statement of bindStatements(sql, params, this.connection)) {
        const next = await this.connection.run(statement)
        result = { ...next, changes: result.changes + next.changes }
      }
      return result
    })
  }

  async execute(sql: string, params?: SqlParams): Promise<number> {
    return (await this.run(sql, params)).changes
  }

  async query(sql: string, params?: SqlParams): Promise<Result['rows']> {
    return (await this.run(sql, params)).rows
  }

  select(what: Selecting): Promise<Selection> {
    return this.turns.take(() => openSelection(what, this.connection, this.turns))
  }

  create(table: string, columns: readonly NewColumn[], primaryKey: readonly string[] = []): Promise<Table> {
    return this.writing(async () => {
      const { connection } = this
      const { schema, name } = parseTableName(table)
      checkNewNames(connection.dialect, table, columns)
      const home = await connection.reserve(schema, name)
      const made = await findTable(connection, table)
      if (made) return made
      const key = primaryKey.length > 0 ? `, PRIMARY KEY (${listOf(primaryKey)})` : ''
      await this.runAll(`CREATE TABLE ${qualified(home, name)} (${this.definitionsOf(columns)}${key})`)
      return (await findTable(connection, table)) as Table
    })
  }

  staging(columns: readonly NewColumn[]): Promise<Table> {
    return this.writing(async () => {
      const name = this.stagings.newName()
      await this.runAll(stagingTable(this.connection.dialect, name, this.definitionsOf(columns)))
      return (await findTable(this.connection, name)) as Table
    })
  }

  empty({ sql }: Table): Promise<void> {
    return this.writing(() => this.runAll(emptying(this.connection.dialect, sql)))
  }

  load(table: Table, batch: Batch, fail: Fail): Promise<void> {
    return this.send(table, batch, fail, async () => ({ into: table.sql }))
  }

  merge(table: Table, key: readonly string[], batch: Batch, fail: Fail): Promise<void> {
    const { dialect } = this.connection
    return this.send(table, withKeys(batch, key, fail), fail, async (columns) => {
      const upsert = upsertClause(table, key, columns)
      if (upsert && dialect === 'sqlite') return { into: table.sql, upsert }
      // With no constraint to tell them, two writers would each insert a new key.
      if (!hasUniqueKey(table, key)) await this.lockNow(table)
      return this.staged([table.sql, columns, key], (name) => mergeRoutes[dialect](name, table, key, columns))
    })
  }

  remove(table: Table, keys: Batch, fail: Fail): Promise<void> {
    return this.send(table, withKeys(keys, [...keys.columns.keys()], fail), fail, (key) =>
      this.staged([table.sql, key], (name) => removalRoute(this.connection.dialect, name, table, key)),
    )
  }

  lock(table: Table): Promise<void> {
    return this.writing(() => this.lockNow(table))
  }

  atomically<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.writing(async () => {
      await this.runAll('SAVEPOINT millrace_work')
      try {
        const result = await work(new TableSession(this.connection, this.stagings))
        await this.runAll('RELEASE millrace_work')
        return result
      } catch (thrown) {
        this.stagings.routes.clear()
        // This fails only if the whole transaction is lost, which the next call will say.
        await this.runAll('ROLLBACK TO millrace_work', 'RELEASE millrace_work').catch(() => {})
        throw thrown
      }
    })
  }

  protected writing<T>(work: () => Promise<T>): Promise<T> {
    return this.turns.take(async () => {
      if (!this.connection.inTransaction) await this.connection.begin()
      return work()
    })
  }

  protected async runAll(...statements: string[]): Promise<void> {
    for (const sql of statements) await this.connection.run(plain(sql))
  }

  /** The rows are packed before their turn comes, while the database works on those before them. */
  private async send(table: Table, batch: Batch, fail: Fail, routeFor: (columns: TableColumn[]) => Promise<Route>) {
    const columns = columnsFor(table, batch)
    const parcel = this.connection.pack(columns, batch, fail)
    if (parcel.rows.length > 0) await this.writing(async () => deliver(parcel, await routeFor(columns), fail))
  }

  private async staged(purpose: unknown[], make: (name: string) => StagedRoute): Promise<Route> {
    const id = JSON.stringify(purpose)
    const known = this.stagings.routes.get(id)
    if (known) return known
    const route = make(qualified(undefined, this.stagings.newName()))
    await this.runAll(...route.setUp)
    this.stagings.routes.set(id, route)
    return route
  }

  /** A transaction of SQLite's has the whole file to itself. */
  private async lockNow(table: Table): Promise<void> {
    if (this.connection.dialect === 'postgres') await this.runAll(`LOCK ${table.sql} IN SHARE ROW EXCLUSIVE MODE`)
  }

  private definitionsOf(columns: readonly NewColumn[]): string {
    return definitionsOf(columns.map((each) => ({ ...each, declared: each.declared ?? this.connection.typeFor(each) })))
  }
}

import type { Database, Dialect } from '../../lib/component/table.js'
import { quoteName } from '../../lib/data/names.js'
import type { Connection } from './connection.js'
import { Stagings, TableSession } from './session.js'

/** A session that owns its connection. */
export class TableDatabase extends TableSession implements Database {
  readonly dialect: Dialect
  readonly name: string
  readonly quote = quoteName
  transactions = 0

  constructor(connection: Connection) {
    super(connection, new Stagings())
    this.dialect = connection.dialect
    this.name = connection.name
  }

  start(): Promise<void> {
    return this.turns.take(() => this.connection.start())
  }

  begin(): Promise<void> {
    return this.writing(async () => {})
  }

  commit(): Promise<void> {
    return this.end(async () => {
      // PostgreSQL drops its own.
      const drops = this.dialect === 'sqlite' ? this.stagings.names : []
      await this.runAll(
        ...drops.flatMap((name) => [`DROP TABLE IF EXISTS temp.${name}`, `DROP INDEX IF EXISTS ${name}`]),
      )
      await this.connection.commit()
    })
  }

  rollback(): Promise<void> {
    return this.end(() => this.connection.rollback())
  }

  /** It takes no turn, since it has to end whatever is waiting. */
  close(): Promise<void> {
    return this.connection.close()
  }

  private end(how: () => Promise<void>): Promise<void> {
    return this.turns.take(async () => {
      if (!this.connection.inTransaction) return
      await how()
      this.stagings = new Stagings()
      this.transactions++
    })
  }
}

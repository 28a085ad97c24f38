import { randomBytes } from 'node:crypto'
import type { Database, Table, TableColumn } from '../../lib/component/table.js'
import type { Shape } from './shape.js'

/** The SQL for one dimension. It is `d` in every statement, and a staging table is `s`. */
export class Statements {
  private readonly table: string
  private readonly isSqlite: boolean

  constructor(
    private readonly database: Database,
    private readonly shape: Shape,
  ) {
    this.table = shape.table.sql
    this.isSqlite = database.dialect === 'sqlite'
  }

  /** For a new table: one row for each key, or one current row and a way to find the others. */
  indexes(): string[] {
    const { table, key, validTo } = this.shape
    if (!validTo) return table.primaryKey[0] === key[0].name ? [] : [this.index('UNIQUE INDEX', table)]
    const current = `${this.index('UNIQUE INDEX', table)} WHERE ${this.name(validTo)} IS NULL`
    return [this.index('INDEX', table), current]
  }

  select(columns: TableColumn[], which: 'current' | 'ended'): string {
    const condition = which === 'current' ? this.isCurrent : `NOT (${this.isCurrent})`
    return `SELECT ${this.list(columns)} FROM ${this.table} AS d WHERE ${condition}`
  }

  insert(staged: Table): string {
    const [names, overriding] = [this.list(staged.columns), this.isSqlite ? '' : 'OVERRIDING SYSTEM VALUE']
    return `INSERT INTO ${this.table} (${names}) ${overriding} SELECT ${names} FROM ${staged.sql}`
  }

  /** Sets, in the current row of each staged key, the other columns that are staged. */
  update(staged: Table): string {
    return `UPDATE ${this.table} AS d SET ${this.copying(staged.columns.slice(this.shape.key.length), 's')}
      FROM ${staged.sql} AS s WHERE ${this.sameKey} AND ${this.isCurrent}`
  }

  /** Ends the versions whose keys are not in `seen`, unless they start later, with the one row of `ending`. */
  closeMissing(seen: Table, ending: Table): string {
    const { validFrom, validTo } = this.shape as Required<Shape>
    const moment = (sql: string) => (this.isSqlite ? `julianday(${sql})` : `CAST(${sql} AS timestamptz)`)
    const [from, to] = [`d.${this.name(validFrom)}`, `e.${this.name(validTo)}`].map(moment)
    return `UPDATE ${this.table} AS d SET ${this.copying(ending.columns, 'e')}
      FROM ${ending.sql} AS e WHERE (${from} > ${to}) IS NOT TRUE AND ${this.isMissing(seen)}`
  }

  countMissing(seen: Table): string {
    return `SELECT count(*) AS n FROM ${this.table} AS d WHERE ${this.isMissing(seen)}`
  }

  /** PostgreSQL hashes a table that it probes, where SQLite would scan it for each row. */
  indexOf(staged: Table): string {
    return this.isSqlite ? this.index('INDEX', staged) : `ANALYZE ${staged.sql}`
  }

  highest(column: TableColumn): string {
    return `SELECT max(${this.name(column)}) AS n FROM ${this.table}`
  }

  /** A table that was renamed keeps the names of its indexes, so a new one needs others. PostgreSQL finds its own. */
  private index(kind: string, { name, sql }: Table): string {
    const columns = this.list(this.shape.key)
    if (!this.isSqlite) return `CREATE ${kind} ON ${sql} (${columns})`
    const index = this.database.quote(`${name.split('.').at(-1)}_by_key_${randomBytes(4).toString('hex')}`)
    // SQLite wants the schema on the index, and not on its table.
    const [, schema = '', table = sql] = /^("(?:[^"]|"")*"\.)(.*)$/s.exec(sql) ?? []
    return `CREATE ${kind} ${schema}${index} ON ${table} (${columns})`
  }

  private isMissing(seen: Table): string {
    return `${this.isCurrent} AND NOT EXISTS (SELECT 1 FROM ${seen.sql} AS s WHERE ${this.sameKey})`
  }

  private get isCurrent(): string {
    const { validTo } = this.shape
    return validTo ? `d.${this.name(validTo)} IS NULL` : 'TRUE'
  }

  /** The table's own comparison can use its index, but may take different texts for equal. */
  private get sameKey(): string {
    const conditions = this.shape.key.flatMap((column) => {
      const [ours, theirs] = ['s', 'd'].map((alias) => `${alias}.${this.name(column)}`)
      const exactly = this.isSqlite
        ? `${ours} = ${theirs} COLLATE BINARY`
        : `CAST(${ours} AS text) = CAST(${theirs} AS text) COLLATE "C"`
      return [`${theirs} = ${ours}`, ...(column.type === 'text' ? [exactly] : [])]
    })
    return conditions.join(' AND ')
  }

  private readonly name = ({ name }: { name: string }): string => this.database.quote(name)

  private copying(columns: readonly TableColumn[], from: string): string {
    return columns.map((column) => `${this.name(column)} = ${from}.${this.name(column)}`).join(', ')
  }

  private list(columns: readonly TableColumn[]): string {
    return columns.map(this.name).join(', ')
  }
}

// Values of the column stay in the database's own spelling, and only the database compares them, so none is rounded.

import { Fault } from '../../../lib/component/errors.js'
import { millisecondsOf } from '../../../lib/component/options.js'
import type { Column } from '../../../lib/component/schema.js'
import type { Database, SqlParams } from '../../../lib/component/table.js'

/** A value as text, with the storage class that it has in SQLite. */
export interface Bound {
  text: string
  storage?: 'integer' | 'real' | 'text' | 'blob'
}

export type Comparison = readonly ['<' | '<=' | '>' | '>=', Bound | undefined]

const path = ['incremental']

/** A table or a query, seen along the column that grows. */
export class Axis {
  private readonly column: string

  constructor(
    private readonly database: Database,
    /** What follows FROM. */
    private readonly relation: string,
    private readonly params: SqlParams,
    private readonly about: Column,
    private readonly overlap: number | string | undefined,
  ) {
    this.column = database.quote(about.name)
  }

  /** The rows that meet every comparison that has a bound, in the column's order. */
  rows(...comparisons: Comparison[]): { query: string; params: SqlParams } {
    const { where, params } = this.narrowed(comparisons)
    return { query: `SELECT * FROM ${this.relation} WHERE ${where} ORDER BY ${this.column}`, params }
  }

  /** Refuses a column in which a new row could hide below the mark. */
  async checkOrder(last: Bound | undefined): Promise<void> {
    const { column, relation, about } = this
    const has = async (condition: string) =>
      (await this.database.query(`SELECT 1 FROM ${relation} WHERE ${condition} LIMIT 1`, this.params)).length > 0
    const unfit = (why: string, hint: string) => new Fault(`${about.name} ${why}`, { hint, path })
    if (await has(`${column} IS NULL`))
      throw unfit('is null in some row, which would never be read', 'Give that row a value.')
    if (!last || !(last.storage ? last.storage !== 'integer' && last.storage !== 'real' : about.type === 'text')) return
    const convert = 'Read it through a query that casts it to a number or a timestamp.'
    if (last.storage === 'blob') throw unfit('holds bytes', convert)
    // In SQLite every number ranks below every text.
    if (last.storage && (await has(`${column} <= ''`)))
      throw unfit('has both text and numbers or blanks', 'Correct those rows.')
    const isUneven = /^\d+$/.test(last.text) && (await has(`length(CAST(${column} AS text)) <> ${last.text.length}`))
    if (isUneven || /^\d\d?[/.-](\d\d?|[a-z]{3})[/.-]\d\d/i.test(last.text))
      throw unfit(`is text such as ${last.text}, which does not sort as it grows`, convert)
  }

  /** The greatest value, unless it is below `floor`. */
  async top(floor: Bound | undefined): Promise<Bound | undefined> {
    const { where, params } = this.narrowed([['>=', floor]])
    const greatest = `SELECT ${this.column} AS top FROM ${this.relation} WHERE ${where} ORDER BY 1 DESC LIMIT 1`
    const [row] = await this.database.query(`SELECT ${this.spelled('top')} FROM (${greatest}) AS s`, params)
    return row as unknown as Bound | undefined
  }

  /** Where the window that ends at `top` starts, or nothing if that is below `floor`. */
  async windowStart(top: Bound, floor: Bound | undefined): Promise<Bound | undefined> {
    if (!millisecondsOf(this.overlap)) return top
    const { database } = this
    const start = database.dialect === 'sqlite' ? this.earlierInSqlite(top) : this.earlierInPostgres()
    const params = { millrace_top: top.text, millrace_floor: floor?.text }
    const isAbove = floor ? `start >= ${operand('millrace_floor', floor)}` : 'TRUE'
    const [row] = await database.query(
      `SELECT ${this.spelled('start')} FROM (SELECT ${start} AS start) AS s WHERE ${isAbove}`,
      params,
    )
    return row as unknown as Bound | undefined
  }

  private earlierInPostgres(): string {
    const { type } = this.about
    if (type === 'timestamp' || type === 'date') {
      const earlier = `CAST(:millrace_top AS timestamptz) - ${millisecondsOf(this.overlap)} * interval '1 ms'`
      return type === 'date' ? `CAST(${earlier} AS date)` : earlier
    }
    if (!['int', 'decimal', 'float'].includes(type)) throw this.noOverlap()
    return `CAST(:millrace_top AS numeric) - ${type === 'int' ? Math.ceil(this.distance()) : this.distance()}`
  }

  /** A time is text there, so the earlier one is spelled as `top` is, less its fraction and zone. */
  private earlierInSqlite(top: Bound): string {
    if (top.storage !== 'text') return `${operand('millrace_top', top)} - ${this.distance()}`
    const [time, mark = ''] = /^\d{4}-\d\d-\d\d(?:([ T])\d\d:\d\d(?::\d\d)?)?/.exec(top.text) ?? []
    if (!time) throw this.noOverlap()
    const seconds = Math.ceil(millisecondsOf(this.overlap) / 1000)
    return `substr(strftime('%Y-%m-%d${mark}%H:%M:%S', '${time}', '-${seconds} seconds'), 1, ${time.length})`
  }

  private distance(): number {
    if (Number.isFinite(Number(this.overlap))) return Number(this.overlap)
    throw new Fault(`${this.about.name} is a number, and overlap is a duration`, {
      hint: 'Give it in the units of the column.',
      path,
    })
  }

  private noOverlap(): Fault {
    return new Fault(`overlap needs a number or a time, and ${this.about.name} is neither`, { path })
  }

  private spelled(name: string): string {
    if (this.database.dialect === 'postgres') return `CAST(${name} AS text) AS text`
    return `iif(typeof(${name}) = 'text', ${name}, quote(${name})) AS text, typeof(${name}) AS storage`
  }

  private narrowed(comparisons: readonly Comparison[]): { where: string; params: SqlParams } {
    const params = { ...this.params }
    const conditions = comparisons.flatMap(([operator, bound], at) => {
      if (!bound) return []
      params[`millrace_${at}`] = bound.text
      return `${this.column} ${operator} ${operand(`millrace_${at}`, bound)}`
    })
    return { where: [`${this.column} IS NOT NULL`, ...conditions].join(' AND '), params }
  }
}

/** The plus keeps a cast from converting the column too, which would rule out its index. */
const operand = (name: string, { storage }: Bound) => (storage ? `+CAST(:${name} AS ${storage})` : `:${name}`)

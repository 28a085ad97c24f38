import { Fault } from '../../lib/component/errors.js'
import type { Column, Schema } from '../../lib/component/schema.js'
import type { Table, TableColumn } from '../../lib/component/table.js'
import type { Batch } from '../../lib/data/batch.js'
import { namesMatching, suggestName } from '../../lib/data/names.js'
import { firstAppearances, firstPresent, presenceOf } from '../../lib/data/presence.js'
import { type Fail, Problem } from '../../lib/data/problem.js'
import { type Rows, type Vector, valuesOf } from '../../lib/data/vector.js'
import { Failures } from './failures.js'
import { isRequired } from './routes.js'

const absent = valuesOf('json', [])

/** Pairs the columns of rows with those of a table, by name and in any letter case. */
export class Pairing {
  /** The table's columns that rows have had so far. The others are left to their defaults, or as they are. */
  private readonly filled = new Set<string>()
  private readonly names: string[]

  constructor(
    readonly table: Table,
    schema: Schema,
  ) {
    this.names = table.columns.map(({ name }) => name)
    const pairs = new Map<string, Column>()
    for (const column of schema.columns) {
      // Only the rows can tell which fields an open schema has.
      if (schema.openAt && column.type === 'json') continue
      const { name } = this.columnFor(column.name)
      const rival = pairs.get(name)
      if (rival && column.type !== 'json') {
        throw new Fault(`${rival.name} and ${column.name} are one column of ${table.name}`, {
          hint: 'Drop one of them.',
        })
      }
      pairs.set(name, column)
      this.filled.add(name)
    }
  }

  /** Refuses a table to which no row of a closed schema could be added. */
  checkRequired({ columns, openAt }: Schema): void {
    const unfilled = this.table.columns.find((column) => isRequired(column) && !this.filled.has(column.name))
    if (!unfilled || openAt) return
    const ours = columns.map(({ name }) => name)
    const hint = `${suggestName(unfilled.name, ours, 'columns')} Derive it, or give it a default.`
    throw new Fault(`no column fills ${unfilled.name} of ${this.table.name}, which cannot be null`, { hint })
  }

  columnFor(name: string): TableColumn {
    const found = this.find(name)
    if (found instanceof Problem) throw new Fault(found.message)
    return found
  }

  find(name: string): TableColumn | Problem {
    const { table, names } = this
    const unknown = (message: string) => new Problem('unknown_field', message)
    const matches = namesMatching(name, names)
    const column = table.columns[names.indexOf(matches[0])]
    if (matches.length > 1)
      return unknown(`${name} could be ${matches.join(' or ')} of ${table.name}. Spell it exactly.`)
    if (column?.generated) return unknown(`${table.name} works out ${column.name} itself. Drop the column.`)
    const advice = () => `${suggestName(name, names, 'columns')} Rename or drop it, or add it to the table.`
    return column ?? unknown(`${table.name} has no column for ${name}. ${advice()}`)
  }

  /** Gives a batch under the table's names, cut where a column first appears, so that its size changes no result. */
  *pieces(batch: Batch, fail: Fail): Generator<Batch> {
    const failures = new Failures(fail)
    const columns = this.paired(batch, failures.fail)
    let rows = failures.sound(batch.rows)
    const unseen = new Map([...columns].filter(([name]) => !this.filled.has(name)))
    const piece = (own: Rows): Batch[] => {
      if (this.filled.size === 0) for (const row of own) fail(row, new Problem('unwritable', 'the row has no columns'))
      const vectors = new Map(Array.from(this.filled, (name) => [name, columns.get(name) ?? absent]))
      return own.length > 0 && vectors.size > 0 ? [{ ...batch, rows: own, columns: vectors }] : []
    }
    for (const { name, row } of firstAppearances({ ...batch, rows, columns: unseen })) {
      const at = rows.indexOf(row)
      yield* piece(rows.subarray(0, at))
      rows = rows.subarray(at)
      this.filled.add(name)
    }
    yield* piece(rows)
  }

  private paired({ columns, rows, size }: Batch, fail: Fail): Map<string, Vector> {
    const paired = new Map<string, Vector>()
    const failWhere = (vectors: Vector[], problem: Problem) => {
      const tests = vectors.map(presenceOf)
      for (const row of rows) if (tests.every((isPresent) => isPresent(row))) fail(row, problem)
    }
    for (const [name, vector] of columns) {
      const column = this.find(name)
      if (column instanceof Problem) {
        failWhere([vector], column)
        continue
      }
      const rival = paired.get(column.name)
      if (rival) failWhere([rival, vector], new Problem('unknown_field', `the row has two fields for ${column.name}`))
      paired.set(column.name, rival ? firstPresent([rival, vector], rows, size) : vector)
    }
    return paired
  }
}

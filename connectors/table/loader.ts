import { Fault } from '../../lib/component/errors.js'
import type { Input } from '../../lib/component/operator.js'
import type { Column, Stored } from '../../lib/component/schema.js'
import type { Loader, SinkHost } from '../../lib/component/sink.js'
import { readStored } from '../../lib/component/stored.js'
import type { Database, NewColumn, Table } from '../../lib/component/table.js'
import { Turns } from '../../lib/component/turns.js'
import { type Batch, withRows } from '../../lib/data/batch.js'
import { type Fail, Problem } from '../../lib/data/problem.js'
import { isNumeric } from '../../lib/data/types.js'
import { Failures } from './failures.js'
import { Pairing } from './pairing.js'
import { hasUniqueKey } from './routes.js'
import type { SinkOptions, Target } from './sink.js'
import { checkNewNames } from './table-names.js'
import { keysOfTombstones } from './tombstones.js'

/** Numbers from JavaScript or JSON have no set count of digits, whatever these happen to show. */
function newColumn({ name, type, stored = { type: 'text' } }: Column): NewColumn {
  if (type !== 'untyped' && type !== 'decimal') return { name, type: stored.type, long: stored.long }
  // These count as long for their closing zeros too, as in the 1.5000000000000000 of a division.
  return { name, ...stored, long: false }
}

/** Takes a sink's rows into its table. */
export class TableLoader implements Loader {
  private readonly database: Database
  private readonly key: string[]
  /** Keeps the batches in order while one of them waits for the table. */
  private readonly turns = new Turns()
  private pairing: Pairing | undefined
  /** The transaction that made the table, until it is known to have been committed. */
  private madeIn?: number
  /** The types that a new table's untyped text was judged to have. */
  private readonly judged = new Map<string, Stored>()

  constructor(
    private readonly options: SinkOptions,
    private readonly input: Input,
    { database, table }: Target,
  ) {
    this.database = database
    this.key = options.key?.map((name) => input.column(name).name) ?? []
    if (input.endless) this.refuseReplace()
    if (!table) {
      checkNewNames(database.dialect, options.table, input.schema.columns)
      return
    }
    this.pairing = this.pair(table)
    for (const { name, origins } of input.schema.columns) {
      const column = this.pairing.find(name)
      const needsNotation = !(column instanceof Problem) && isNumeric(column.type) && column.type !== 'bool'
      if (origins && needsNotation) input.column(name).notation()
    }
  }

  async start(host: SinkHost): Promise<void> {
    const { database, options } = this
    if (host.endless) this.refuseReplace()
    if (!this.pairing && this.input.schema.columns.length === 0) return
    const { table } = this.pairing ?? (await this.create())
    if (options.mode === 'merge' && !hasUniqueKey(table, this.keyIn(this.pairing as Pairing))) {
      host.note(`${table.name} has no unique index on ${this.key.join(', ')}, which would make its merge faster`)
    }
    if (options.mode !== 'replace') return
    // Unlike TRUNCATE, this lets others go on reading the old rows.
    await database.lock(table)
    await database.execute(`DELETE FROM ${table.sql}`)
  }

  async load(batch: Batch, fail: Fail): Promise<void> {
    const { sent } = await this.turns.take(async () => {
      // Under exactly-once, a transaction may be rolled back, and the table with it.
      if (this.madeIn !== undefined && this.madeIn !== this.database.transactions) {
        this.madeIn = undefined
        if (!(await this.database.describe(this.options.table))) await this.create()
      }
      return { sent: batch.tombstones ? await this.removing(batch, fail) : this.writing(batch, fail) }
    })
    await Promise.all(sent)
  }

  private writing(batch: Batch, fail: Fail): Promise<void>[] {
    const { database, pairing } = this
    if (!pairing) throw new Fault(`${this.options.table} cannot be made, since the first rows have no columns`)
    const key = this.keyIn(pairing)
    return Array.from(pairing.pieces(this.asJudged(batch, fail), fail), (piece) =>
      key.length > 0 ? database.merge(pairing.table, key, piece, fail) : database.load(pairing.table, piece, fail),
    )
  }

  private async removing(batch: Batch, fail: Fail): Promise<Promise<void>[]> {
    const { database, options } = this
    if (!options.deletes) {
      const hint = 'Set deletes: true to delete the row with its key in a merge, or deletes: false to ignore it.'
      throw new Fault(`a tombstone has come for ${options.table}`, { hint })
    }
    // Another copy of the flow may have made the table by now.
    const table = this.pairing?.table ?? (await database.describe(options.table))
    if (!table) return []
    const key = this.keyIn(this.pairing ?? new Pairing(table, { columns: [] }))
    return [database.remove(table, keysOfTombstones(batch, this.input.column('_key').vector(batch), key, fail), fail)]
  }

  /** After a sample of whole numbers, `01234` fails its row and does not become 1234. */
  private asJudged(batch: Batch, fail: Fail): Batch {
    const failures = new Failures(fail)
    const columns = new Map(batch.columns)
    for (const [name, stored] of this.judged) {
      const vector = columns.get(name)
      if (vector) columns.set(name, readStored(vector, stored, batch.rows, batch.size, failures.in(name)))
    }
    return withRows({ ...batch, columns }, failures.sound(batch.rows))
  }

  private async create(): Promise<Pairing> {
    const { database, options, input } = this
    const columns = input.schema.columns.map(newColumn)
    this.pairing = this.pair(await database.create(options.table, columns, this.key))
    this.madeIn = database.transactions
    for (const { name, type } of columns) if (isNumeric(type)) this.judged.set(name, { type })
    return this.pairing
  }

  private pair(table: Table): Pairing {
    const { mode } = this.options
    const pairing = new Pairing(table, this.input.schema)
    this.keyIn(pairing)
    if (mode !== 'merge') pairing.checkRequired(this.input.schema)
    if (mode === 'replace' && table.dependants.length > 0) {
      const hint = 'Use mode: merge, or delete the rows with a statement of your own.'
      throw new Fault(`replacing ${table.name} would also delete or change rows of ${table.dependants.join(', ')}`, {
        hint,
        path: ['mode'],
      })
    }
    return pairing
  }

  private keyIn(pairing: Pairing): string[] {
    return this.key.map((name) => pairing.columnFor(name).name)
  }

  private refuseReplace(): void {
    if (this.options.mode !== 'replace') return
    const hint = 'Use append or merge.'
    throw new Fault('a source that is endless or resumes brings only new rows, so it cannot replace a table', {
      hint,
      path: ['mode'],
    })
  }
}

import type { Decoded } from '../component/format.js'
import { namesOf } from '../component/schema.js'
import { type Batch, withRows } from '../data/batch.js'
import { namesMatching } from '../data/names.js'
import { jsReader } from '../data/read.js'
import type { DateOrder } from '../data/types.js'
import type { Knowledge, Questions } from '../plan/knowledge.js'
import { NotationTally } from '../plan/notation-tally.js'
import { declarationsFor } from '../plan/source-step.js'
import type { Declarations } from '../plan/stage-options.js'
import { type Executor, execute } from './execute.js'
import type { Job } from './job.js'
import { censusJob } from './jobs.js'
import type { OpenSource } from './open-source.js'

export const SAMPLE_ROWS = 10_000
/** A pipe's sample is held in memory, so very long rows make it shorter. */
export const SAMPLE_BYTES = 32 << 20

/** Answers binding's questions about one source, by looking at its rows. */
export class Survey {
  constructor(
    private readonly source: OpenSource,
    private readonly known: Knowledge,
    private readonly executor: Executor,
    private readonly signal: AbortSignal,
  ) {}

  async answer({ notations, fields, allFields }: Questions): Promise<void> {
    if (allFields) await this.takeCensus()
    else if (fields.size > 0) await this.findFields([...fields])
    if (notations.size > 0) await this.settleNotations([...notations])
  }

  private async takeCensus(): Promise<void> {
    const { format } = this.source.stage
    const order = format?.module && ({ kind: 'census', format: format.module } as const)
    const job = { ...censusJob(format?.definition), order }
    for await (const { value } of execute(this.source.read(), job, this.executor, this.signal)) this.addFields(value)
    this.known.complete = true
  }

  private addFields(names: Iterable<string>): void {
    this.known.fields = [...new Set([...this.known.fields, ...names])]
  }

  private async findFields(wanted: string[]): Promise<void> {
    const isFound = (name: string) => namesMatching(name, this.known.fields).length > 0
    this.known.searched.push(...wanted)
    this.known.complete = await this.look((batch) => {
      this.addFields(batch.columns.keys())
      return !wanted.every(isFound)
    })
  }

  private async settleNotations(columns: string[]): Promise<void> {
    const tallies = await this.tally(columns, (tally) => tally.isOpen)
    const order = tallies.some((tally) => tally.needsDateOrder) ? await this.orderOfOtherDates() : undefined
    for (const tally of tallies) this.known.notations.set(tally.column, tally.settle(order))
  }

  /** One file has one way to write dates, so a column that leaves it open may learn it from the others. */
  private async orderOfOtherDates(): Promise<DateOrder | undefined> {
    const untyped = this.known.schema?.columns.filter(({ type }) => type === 'untyped') ?? []
    const names = untyped.map(({ name }) => name)
    const tallies = await this.tally(names, (tally) => tally.needsDateOrder)
    const orders = new Set(tallies.flatMap((tally) => tally.dateOrder ?? []))
    return orders.size === 1 ? [...orders][0] : undefined
  }

  /** Tallies the sample, and in a file goes on for as long as a column is still open. */
  private async tally(columns: string[], isOpen: (tally: NotationTally) => boolean): Promise<NotationTally[]> {
    const { schema = { columns: [] } } = this.known
    const declared = declarationsFor(this.source.stage.options.columns as Declarations, namesOf(schema), false)
    const tallies = columns.map((column) => new NotationTally(column, { ...schema.notation, ...declared.get(column) }))
    await this.look((batch, inSample) => {
      for (const tally of tallies) {
        const vector = batch.columns.get(namesMatching(tally.column, batch.columns.keys())[0])
        const textAt = vector ? jsReader(vector) : () => null
        for (let i = 0; i < batch.rows.length && (inSample || isOpen(tally)); i++) {
          const text = textAt(batch.rows[i])
          if (typeof text === 'string') tally.add(text)
        }
      }
      return inSample || tallies.some(isOpen)
    })
    return tallies
  }

  /**
   * Shows batches to `visit` until it gives false, or a pipe's sample ends. A batch is either all in the sample or all
   * past it, so that no answer depends on the chunk size. Gives whether every row was seen.
   */
  private async look(visit: (batch: Batch, inSample: boolean) => boolean): Promise<boolean> {
    const { source, known } = this
    const job: Job<Decoded> = { format: source.stage.format?.definition, keepsBatch: true, process: (each) => each }
    const state = { hasRows: false, cutShort: false }
    let [rowsLeft, bytesLeft] = [SAMPLE_ROWS, known.rereadable ? Number.POSITIVE_INFINITY : SAMPLE_BYTES]
    for await (const { value, bytesRead } of execute(source.look(state), job, this.executor, this.signal)) {
      const { batch } = value
      const [sampled, rest] = [batch.rows.subarray(0, rowsLeft), batch.rows.subarray(rowsLeft)]
      state.hasRows ||= batch.rows.length > 0
      rowsLeft -= sampled.length
      bytesLeft -= bytesRead
      if (sampled.length > 0 && !visit(withRows(batch, sampled), true)) return false
      if (rowsLeft > 0 && bytesLeft > 0) continue
      if (!known.rereadable || !visit(withRows(batch, rest), false)) return false
    }
    this.signal.throwIfAborted()
    return !state.cutShort
  }
}

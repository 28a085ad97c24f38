import { Fault } from '../component/errors.js'
import { allDecoded, type Decoded } from '../component/format.js'
import { namesOf } from '../component/schema.js'
import { type Batch, withRows } from '../data/batch.js'
import type { Declarations } from '../data/declared/declared.js'
import { provesText } from '../data/judge/evidence.js'
import { type Judgement, mergeJudgements, noJudgement } from '../data/judge/judge.js'
import { foldName, namesMatching } from '../data/names.js'
import { firstAppearances } from '../data/presence.js'
import { jsReader } from '../data/read.js'
import type { DateOrder } from '../data/types.js'
import { FieldSearch } from '../plan/field-search.js'
import type { Knowledge, Questions } from '../plan/knowledge.js'
import { NotationTally } from '../plan/notation-tally.js'
import { declarationsFor } from '../plan/source-step.js'
import { verdictOn } from '../plan/verdict.js'
import { type CensusForm, type CensusReturn, censusJob, censusTaker } from './census.js'
import { execute } from './execute.js'
import type { Executor } from './executor.js'
import type { Job } from './job.js'
import type { OpenSource } from './open-source.js'

export const SAMPLE_ROWS = 10_000
/** A pipe's sample is held in memory, so very long rows make it shorter. */
export const SAMPLE_BYTES = 32 << 20
/** Records may use ids as keys, and memory must stay flat even so. */
const MOST_FIELDS = 100_000

/** Answers binding's questions about one source, by looking at its rows. */
export class Survey {
  constructor(
    private readonly source: OpenSource,
    private readonly known: Knowledge,
    private readonly executor: Executor,
    private readonly signal: AbortSignal,
  ) {}

  async answer({ notations, fields, allFields, nested, verdicts, allVerdicts }: Questions): Promise<void> {
    if (!allFields && fields.size > 0) await this.findFields([...fields])
    if (nested.size > 0) await this.findNested(nested)
    // A census reads declared columns, which takes their notations.
    if (notations.size > 0) await this.settleNotations([...notations])
    if (allFields || verdicts.size > 0) await this.takeCensus(allVerdicts ? 'all' : [...verdicts], allFields)
  }

  /** Goes through all of a file, on every thread, or else through the sample. */
  private async takeCensus(judged: CensusForm['judged'], allFields: boolean): Promise<void> {
    const { source, known } = this
    const { id, format, options } = source.stage
    const form = { source: id, known, declarations: options.columns as Declarations, judged }
    const totals = new Map<string, Judgement>(judged === 'all' ? [] : judged.map((name) => [name, noJudgement]))
    const fields = new Set(known.fields)
    /** Gives whether more rows could change the outcome. */
    const add = (found: CensusReturn) => {
      for (const name of allFields ? found.fields : []) fields.add(name)
      if (allFields && fields.size > MOST_FIELDS) {
        const hint = 'Select the ones to write, or write JSON.'
        throw new Fault(`its records have more than ${MOST_FIELDS} different fields, too many for columns`, { hint })
      }
      for (const [name, each] of found.judgements) totals.set(name, mergeJudgements(totals.get(name) ?? each, each))
      return allFields || ![...totals.values()].every(({ untyped }) => provesText(untyped))
    }

    if (known.rereadable) {
      const order = format?.module && ({ kind: 'census', format: format.module, form } as const)
      const job = { ...censusJob(format?.definition, form), order }
      for await (const { value } of execute(source.read(), job, this.executor, this.signal))
        if (!value.every(add)) break
    } else {
      const take = censusTaker(form)
      await this.look((batch) => add(take(batch)))
    }
    if (allFields) Object.assign(known, { fields: [...fields], complete: true })
    for (const [name, total] of totals) known.verdicts.set(name, verdictOn(total, known.schema?.notation))
  }

  /** Learns the fields of the rows up to the one where the last of `wanted` appears, whatever the chunk size. */
  private async findFields(wanted: string[]): Promise<void> {
    const { known } = this
    const fields = new Set(known.fields)
    const missing = new Set(wanted.filter((name) => namesMatching(name, fields).length === 0).map(foldName))
    known.searched.push(...wanted)
    const sawAll = await this.look((batch) => {
      let lastRow = 0
      for (const { name, row } of firstAppearances(batch)) {
        if (missing.size === 0 && row > lastRow) break
        if (missing.delete(foldName(name)) || fields.size < MOST_FIELDS) fields.add(name)
        lastRow = row
      }
      return missing.size > 0
    })
    known.fields = [...fields]
    known.complete = sawAll && fields.size < MOST_FIELDS
  }

  /** Past the sample, a file is searched only for what looks like a slip. A declared column is taken on trust. */
  private async findNested(paths: Questions['nested']): Promise<void> {
    const declared = Object.keys(this.source.stage.options.columns as Declarations)
    const searches = Array.from(paths, ([name, path]) => {
      const search = new FieldSearch(path)
      this.known.nested.set(name, search.finding)
      return namesMatching(path[0], declared).length > 0 ? [] : [search]
    }).flat()
    if (searches.length === 0) return
    await this.look((batch, inSample) => {
      const open = searches.filter(({ finding }) => !finding.isFound && (inSample || finding.nearest))
      for (const search of open) search.add(batch)
      return open.some(({ finding }) => !finding.isFound)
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
    const sawAll = await this.look((batch, inSample) => {
      for (const tally of tallies) {
        const vector = batch.columns.get(namesMatching(tally.column, batch.columns.keys())[0])
        if (!vector) continue
        const rows = inSample ? tally.addPlain(vector, batch.rows, batch.size) : batch.rows
        const textAt = jsReader(vector)
        for (let i = 0; i < rows.length && (inSample || isOpen(tally)); i++) {
          const text = textAt(rows[i])
          if (typeof text === 'string') tally.add(text)
        }
      }
      return inSample || tallies.some(isOpen)
    })
    for (const tally of tallies) tally.isComplete = sawAll
    return tallies
  }

  /**
   * Shows batches to `visit` until it gives false, or a pipe's sample ends. A batch is either all in the sample or all
   * past it, so that no answer depends on the chunk size. Gives whether every row was seen.
   */
  private async look(visit: (batch: Batch, inSample: boolean) => boolean): Promise<boolean> {
    const { source, known } = this
    const process: Job<Decoded[]>['process'] = (first) => [...allDecoded(first)]
    const job = { format: source.stage.format?.definition, keepsBatch: true, process }
    const state = { hasRows: false, cutShort: false }
    let [rowsLeft, bytesLeft] = [SAMPLE_ROWS, known.rereadable ? Number.POSITIVE_INFINITY : SAMPLE_BYTES]
    for await (const { value, bytesRead } of execute(source.look(state), job, this.executor, this.signal)) {
      bytesLeft -= bytesRead
      for (const { batch } of value) {
        const [sampled, rest] = [batch.rows.subarray(0, rowsLeft), batch.rows.subarray(rowsLeft)]
        state.hasRows ||= batch.rows.length > 0
        rowsLeft -= sampled.length
        if (sampled.length > 0 && !visit(withRows(batch, sampled), true)) return false
        if (rowsLeft > 0 && bytesLeft > 0) continue
        if (!known.rereadable || !visit(withRows(batch, rest), false)) return false
      }
    }
    this.signal.throwIfAborted()
    return !state.cutShort
  }
}

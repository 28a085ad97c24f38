import { stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import type { Decoded } from '../component/format.js'
import { badReferenceRow, type Host, type OpenReference } from '../component/host.js'
import type { Step } from '../component/operator.js'
import type { Column, Schema } from '../component/schema.js'
import type { Feed, Source } from '../component/source.js'
import type { Batch } from '../data/batch.js'
import { batchOfObjects } from '../data/objects.js'
import type { Notation } from '../data/types.js'
import { ColumnFinder } from '../plan/column-finder.js'
import type { SourceStage } from '../plan/stage.js'
import type { Bound } from './binding.js'
import { Emissions } from './emissions.js'
import { failureOf } from './error-rows.js'
import { type Done, execute } from './execute.js'
import type { Executor } from './executor.js'
import type { Job } from './job.js'
import type { OpenSource } from './open-source.js'
import { type Failure, placeOf } from './outcome.js'
import { CAUGHT_UP } from './reference-mark.js'
import { SAMPLE_ROWS } from './survey.js'

const badRow = (failure: Failure) => badReferenceRow(`${failure.source}:${placeOf(failure)}`, failure.message)

/** One open reference. */
export class ReferenceReader implements OpenReference {
  readonly id: string
  readonly schema: Schema
  readonly notations = new Map<string, Notation>()
  readonly endless: boolean
  readonly rereadable: boolean
  readonly version: OpenReference['version']
  readonly fetch: OpenReference['fetch']

  private readonly step: Step
  private reading?: AsyncGenerator<Done<Decoded[]>>
  /** The first rows of one that cannot be read again, until the flow is bound. */
  private readonly sample: Decoded[] = []
  private unsampledRows: number

  constructor(
    private readonly source: OpenSource,
    private readonly bound: Bound,
    private readonly executor: Executor,
    private readonly host: Host,
    private readonly onClose: () => void,
  ) {
    const { stage, feed } = source
    this.id = stage.id
    this.step = bound.nodes.get(stage.id)?.step as Step
    this.schema = this.step.schemas?.out as Schema
    this.endless = feed.endless ?? false
    this.rereadable = feed.rereadable ?? false
    this.unsampledRows = this.rereadable ? 0 : SAMPLE_ROWS
    const isFiles = this.rereadable && source.identities.some((identity) => identity?.startsWith('file '))
    this.version = isFiles ? () => versionOfFiles(stage, host).catch(() => undefined) : undefined
    this.fetch = feed.fetch && ((keys) => this.fetched(keys))
  }

  isRetyped(name: string): boolean {
    const typeIn = (schema?: Schema) => schema?.columns.find((column) => column.name === name)?.type
    return typeIn(this.schema) !== typeIn(this.source.feed.schema)
  }

  column(wanted: string) {
    const finder = new ColumnFinder(this.id, this.schema, this.bound.setting)
    const { name, type, vector } = finder.find(wanted, {})
    const isField = type === 'json' && !this.schema.hidden?.some((hidden) => hidden.name === name)
    const field: Column = { name, type, presumed: true, copies: [{ stage: this.id, column: name }] }
    return { column: finder.describe(name) ?? (isField ? field : { name, type }), vector }
  }

  rows(): AsyncIterable<Batch> {
    const { source, executor } = this
    const process: Job<Decoded[]>['process'] = (first) => [first, ...(first.following ?? [])]
    const job = { format: source.stage.format?.definition, keepsBatch: true, process }
    this.reading = execute(source.read(), job, executor, source.stopped)
    return this.updates()
  }

  async *updates(): AsyncGenerator<Batch> {
    const reading = this.reading as AsyncGenerator<Done<Decoded[]>>
    // A `for await` would end the reading when this part of it ends.
    for (let next = await reading.next(); !next.done; next = await reading.next()) {
      const { value, firstLine, marks } = next.value
      if (marks.position === CAUGHT_UP) return
      for (const decoded of value) yield* this.checked(decoded, firstLine)
    }
    this.host.signal.throwIfAborted()
  }

  async close(): Promise<void> {
    this.onClose()
    this.source.stop()
    await this.source.close()
  }

  /** A source stage that shows binding the same rows, and leaves the reference itself alone. */
  standIn(): SourceStage {
    const { stage, feed } = this.source
    const { definition } = stage
    if (definition.carries === 'bytes' && this.rereadable) return stage
    const shown: Feed = {
      schema: feed.schema && { ...feed.schema, keepsText: feed.schema.keepsText || this.endless },
      hidden: feed.hidden,
      open: feed.open,
      rereadable: this.rereadable,
      read: (signal) => (this.rereadable ? feed.read(signal) : this.sample),
    }
    return {
      ...stage,
      definition: {
        ...definition,
        carries: this.rereadable ? definition.carries : 'rows',
        open: () => shown,
      } as Source,
    }
  }

  /** Takes the notations that the stand-in's step puts on its vectors. */
  learnNotations(step: Step): void {
    const batch = batchOfObjects([{}], this.id)
    const out = new Emissions(this.id, batch)
    step.push(batch, out)
    for (const [name, vector] of out.drain().emitted[0]?.batch.columns ?? []) {
      if ('notation' in vector && vector.notation) this.notations.set(name, vector.notation)
    }
    this.sample.length = this.unsampledRows = 0
  }

  private async fetched(keys: Batch): Promise<Batch[]> {
    // A key that is not of its column's type has no row.
    const batches = (await this.source.feed.fetch?.(keys, () => {})) ?? []
    return batches.flatMap((batch) => this.checked({ batch }, 0))
  }

  /** Applies the declared types, and throws at the first bad row. */
  private checked({ batch: read, bad: [bad] = [] }: Decoded, firstLine: number): Batch[] {
    const batch = { ...read, origin: { ...read.origin, firstLine: read.origin.firstLine + firstLine } }
    if (bad) throw badRow(failureOf(this.id, batch, bad.line, bad.problem, bad.record))
    if (batch.rows.length === 0) return []
    if (batch.tombstones) return [batch]
    if (this.unsampledRows > 0) this.sample.push({ batch })
    this.unsampledRows -= batch.rows.length
    const out = new Emissions(this.id, batch)
    this.step.push(batch, out)
    const { emitted, failures } = out.drain()
    if (failures.length > 0) throw badRow(failures[0])
    return emitted.map((each) => each.batch)
  }
}

async function versionOfFiles({ definition, options }: SourceStage, host: Host): Promise<string> {
  const inputs = definition.carries === 'bytes' ? await definition.open(options, host) : []
  const stats = await Promise.all(inputs.map(({ name }) => stat(resolve(host.directory, name))))
  return stats.map(({ ino, size, mtimeMs, ctimeMs }) => [ino, size, mtimeMs, ctimeMs]).join(' ')
}

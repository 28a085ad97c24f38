import type { OpenReference } from '../../lib/component/host.js'
import { typeOfJs } from '../../lib/data/convert.js'
import { dateReadings } from '../../lib/data/parse-date.js'
import { numberWith } from '../../lib/data/parse-number.js'
import { jsReader } from '../../lib/data/read.js'
import { allRows } from '../../lib/data/rows.js'
import type { Type } from '../../lib/data/types.js'
import { Contents } from './contents.js'
import { refuseDuplicates } from './duplicates.js'
import { gather } from './gather.js'
import { Intake, type Layout } from './layout.js'
import type { Options } from './options.js'
import { Indexer, type Matching } from './row-index.js'
import { PAGE_ROWS, type Slice } from './stored-rows.js'

const TELLING_ROWS = 100

/** A reference that has been read in full. */
export class Loaded {
  private built?: { signature: string; indexer: Indexer }

  private constructor(
    readonly reference: OpenReference,
    readonly layout: Layout,
    readonly intake: Intake,
    public contents: Contents,
    /** That of its files, from before they were read. */
    readonly version: string | undefined,
  ) {}

  static async from(reference: OpenReference, layout: Layout): Promise<Loaded> {
    const version = await reference.version?.()
    const intake = new Intake(layout, reference)
    let contents = new Contents(layout)
    for await (const batch of reference.rows()) {
      contents.apply(batch, intake)
      if (contents.isWasteful) contents = contents.compacted()
    }
    intake.checkNames()
    return new Loaded(reference, layout, intake, contents.hasGaps ? contents.compacted() : contents, version)
  }

  /** Binding is repeated, mostly with the same outcome, so the last index is kept. */
  indexAs(matching: Matching, { onDuplicate, between }: Options): Indexer {
    const signature = JSON.stringify(matching)
    if (this.built?.signature !== signature) {
      const { contents, layout } = this
      const indexer = new Indexer(contents.store, layout, matching, contents.isCurrent)
      if (onDuplicate === 'fail' && !between) refuseDuplicates(indexer.index, layout)
      this.built = { signature, indexer }
    }
    return this.built.indexer
  }

  /** Lets go of the rows as they were read, once newer ones have taken their place. */
  replace(contents = new Contents(this.layout)): void {
    this.contents = contents
    this.built = undefined
  }

  /** For range ends that no sample tells of, such as JSON values: what the first of them is. */
  get typeOfEnds(): Type | undefined {
    const { stored } = this.contents.store
    const [first] = this.firstCells(this.layout.range, this.layout.range.count && PAGE_ROWS)
    if (typeof first !== 'string') return first === undefined ? undefined : typeOfJs(first)
    if (stored.types[this.layout.range.from] !== 'json') return 'text'
    return numberWith('.', first) ? 'number' : dateReadings(first) ? 'timestamp' : 'text'
  }

  /** Whether its first keys are values other than text, or dates that show the order of day and month. */
  get hasTellingKeys(): boolean {
    return this.firstCells(this.layout.key, TELLING_ROWS).some((cell) => {
      const readings = typeof cell === 'string' ? dateReadings(cell) : undefined
      return typeof cell !== 'string' || (readings?.dmy === undefined) !== (readings?.mdy === undefined)
    })
  }

  private firstCells(slice: Slice, count: number): unknown[] {
    const { stored } = this.contents.store
    const rows = allRows(Math.min(stored.count, count))
    const readers = gather(stored, slice, rows, rows, rows.length).map(jsReader)
    return Array.from(rows, (row) => readers.map((read) => read(row)))
      .flat()
      .filter((cell) => cell !== null && cell !== '')
  }
}

import type { LRUCache } from 'lru-cache'
import { Fault } from '../../lib/component/errors.js'
import type { Output } from '../../lib/component/operator.js'
import { bufferOf } from '../../lib/data/convert.js'
import { KeyTable } from '../../lib/data/key-table.js'
import { namesMatching } from '../../lib/data/names.js'
import { batchOfObjects, objectsOfCells, type Row } from '../../lib/data/objects.js'
import { onDemand } from '../../lib/data/on-demand.js'
import { jsReader } from '../../lib/data/read.js'
import { rowsMarked } from '../../lib/data/rows.js'
import type { Rows } from '../../lib/data/vector.js'
import { rowsFor } from './call.js'
import { columnsIn, type Intake, type Layout } from './layout.js'
import type { Fetch, Options } from './options.js'
import { Indexer, type Matching, type RowIndex } from './row-index.js'
import { RowStore } from './row-store.js'
import type { Supply, Wanted } from './supply.js'

const lru = onDemand<typeof import('lru-cache')>('lru-cache')

const ENDLESS_TTL_MILLISECONDS = 300_000

/** The first row with each key that is not null. */
function distinctRows({ keys, rows }: Wanted): Rows {
  const keyed = rowsMarked(rows, keys.nulls, 0)
  const ids = new KeyTable().add(keys, keyed)
  let next = 0
  return keyed.filter((row) => ids[row] === next && ++next > 0)
}

/** A function of keys, behind a cache. Batches come one at a time, so no key is ever asked for twice at once. */
export class Fetched implements Supply {
  private readonly cache: LRUCache<string, Row[]> | Map<string, Row[]> | undefined

  constructor(
    private readonly layout: Layout,
    private readonly intake: Intake,
    private readonly matching: Matching,
    private readonly options: Options,
    private readonly endless: boolean,
  ) {
    const { cache = 'partial', size } = options
    // Bounding by size and not by `max` spares setting aside room for every key at once.
    const bounds = { maxSize: size, sizeCalculation: () => 1, ttlResolution: 0 }
    this.cache = cache === 'partial' ? new (lru().LRUCache)(bounds) : cache === 'full' ? new Map() : undefined
  }

  async indexFor(wanted: Wanted, out: Output): Promise<RowIndex> {
    const { keys } = wanted
    const bytes = bufferOf(keys.bytes)
    const textOf = (row: number) => bytes.toString('latin1', keys.starts[row], keys.ends[row])
    const found: Row[][] = []
    const unknown = distinctRows(wanted).filter((row) => {
      const cached = this.cache?.get(textOf(row))
      if (cached) found.push(cached)
      return !cached
    })
    out.count('lookup_cache', 'hit', found.length)
    out.count('lookup_cache', 'miss', unknown.length)

    for (let from = 0; from < unknown.length; from += this.options.batchSize) {
      const asked = unknown.subarray(from, from + this.options.batchSize)
      const answer = await this.ask(wanted, asked, out.signal)
      const index = this.indexOf(answer)
      const ids = index.table.find(keys, asked)
      for (const row of asked) {
        const rows = index.rowsOf(ids[row]).map((stored) => answer[stored - 1])
        found.push(rows)
        this.remember(textOf(row), rows)
      }
    }
    return this.indexOf(found.flat())
  }

  check(why: 'checkpoint' | 'end'): void {
    if (why === 'end' && !this.endless) this.intake.checkNames()
  }

  private async ask({ vectors }: Wanted, rows: Rows, signal: AbortSignal): Promise<Row[]> {
    const { options, endless } = this
    const names = columnsIn(this.layout, this.layout.key).map(({ name }) => name)
    const cells = vectors.map((vector) => Array.from(rows, jsReader(vector)))
    const keys = objectsOfCells(names, cells, rows.length)
    const patience = { retryFor: options.retryFor, endless, signal }
    const answer = await rowsFor(options.lookup.value as Fetch, keys, patience, options.timeout)
    const lacks = (row: Row, name: string) => !(name in row) && namesMatching(name, Object.keys(row)).length === 0
    const missing = names.find((name) => answer.some((row) => lacks(row, name)))
    if (missing === undefined) return answer
    throw new Fault(`the function gave a row with no ${missing}`, {
      hint: 'Each row must have the columns of its key.',
    })
  }

  private remember(key: string, rows: Row[]): void {
    const { cache } = this
    const { ttl = this.endless ? ENDLESS_TTL_MILLISECONDS : undefined, missTtl } = this.options
    const lifetime = rows.length > 0 ? ttl : missTtl
    if (cache instanceof Map) cache.set(key, rows)
    else if (lifetime !== 0) cache?.set(key, rows, { ttl: lifetime && Math.ceil(lifetime) })
  }

  private indexOf(rows: Row[]): RowIndex {
    const store = new RowStore(this.layout.columns.map(({ type }) => type))
    store.append(this.intake.of(batchOfObjects(rows, 'the function’s rows')))
    return new Indexer(store, this.layout, this.matching).index
  }
}

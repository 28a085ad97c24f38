import type { LRUCache } from 'lru-cache'
import type { Output } from '../../lib/component/operator.js'
import type { Batch } from '../../lib/data/batch.js'
import { bufferOf } from '../../lib/data/convert.js'
import { packKeys } from '../../lib/data/keys/key.js'
import { KeyTable } from '../../lib/data/keys/key-table.js'
import { onDemand } from '../../lib/data/on-demand.js'
import { rowsMarked } from '../../lib/data/rows.js'
import type { Rows, Vector } from '../../lib/data/vector.js'
import type { Intake, Layout } from './layout.js'
import { LooseKeys } from './loose-keys.js'
import type { Options } from './options.js'
import { Indexer, type Matching, type RowIndex } from './row-index.js'
import { type PackedRow, RowStore } from './row-store.js'
import { NO_ROW } from './stored-rows.js'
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

/** A reference that gives rows by their keys. */
export interface Fetcher {
  /** For messages. */
  name: string
  /** Gives at least the rows that match, given the cells of some distinct keys. */
  fetch(key: Vector[], rows: Rows, size: number, signal: AbortSignal): Promise<Batch[]>
}

/** A fetcher behind a cache. Batches come one at a time, so no key is ever asked for twice at once. */
export class Fetched implements Supply {
  private readonly cache: LRUCache<string, PackedRow[]> | Map<string, PackedRow[]> | undefined

  constructor(
    private readonly fetcher: Fetcher,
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
    const found: PackedRow[] = []
    /** By stored row: the row of ours that it was found for. */
    const owners = [NO_ROW]
    function add(row: number, matches: PackedRow[]): void {
      for (const match of matches) owners[found.push(match)] = row
    }

    const distinct = distinctRows(wanted)
    const unknown = distinct.filter((row) => {
      const cached = this.cache?.get(textOf(row))
      if (cached) add(row, cached)
      return !cached
    })
    out.count('lookup_cache', 'hit', distinct.length - unknown.length)
    out.count('lookup_cache', 'miss', unknown.length)
    for (let from = 0; from < unknown.length; from += this.options.batchSize) {
      const asked = unknown.subarray(from, from + this.options.batchSize)
      const matchesOf = await this.ask(wanted, asked, out.signal)
      for (const row of asked) {
        const matches = matchesOf(row)
        add(row, matches)
        this.remember(textOf(row), matches)
      }
    }
    const store = this.newStore()
    store.appendPacked(found, this.fetcher.name)
    const keysOf = (picked: Int32Array) =>
      packKeys(
        keys,
        picked.map((stored) => owners[stored]),
      )
    return new Indexer(store, this.layout, this.matching, undefined, keysOf).index
  }

  check(why: 'checkpoint' | 'end'): void {
    if (why === 'end' && !this.endless) this.intake.checkNames()
  }

  /** The answer is matched as a full reference would be, whatever else its giver takes for equal. */
  private async ask(wanted: Wanted, rows: Rows, signal: AbortSignal): Promise<(row: number) => PackedRow[]> {
    const { layout, matching } = this
    const store = this.newStore()
    const answer = await this.fetcher.fetch(wanted.vectors, rows, wanted.keys.nulls.length, signal)
    for (const batch of answer) store.append(this.intake.of(batch))
    const { index } = new Indexer(store, layout, matching)
    const ids = index.table.find(wanted.keys, rows)
    const rescued = new LooseKeys(index, layout, matching).rescue(wanted, rows, ids)
    return (row) => (rescued.get(row) ?? index.rowsOf(ids[row])).map((stored) => store.pack(stored))
  }

  private remember(key: string, rows: PackedRow[]): void {
    const { cache } = this
    const { ttl = this.endless ? ENDLESS_TTL_MILLISECONDS : undefined, missTtl } = this.options
    const lifetime = rows.length > 0 ? ttl : missTtl
    if (cache instanceof Map) cache.set(key, rows)
    else if (lifetime !== 0) cache?.set(key, rows, { ttl: lifetime && Math.ceil(lifetime) })
  }

  private newStore(): RowStore {
    return new RowStore(this.layout.columns.map(({ type }) => type))
  }
}

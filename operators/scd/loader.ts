import { Fault } from '../../lib/component/errors.js'
import type { Output } from '../../lib/component/operator.js'
import { Refusal, type TableColumn } from '../../lib/component/table.js'
import { type Batch, columnOf, withRows } from '../../lib/data/batch.js'
import { type Fail, Problem } from '../../lib/data/problem.js'
import { read } from '../../lib/data/read.js'
import { rowsMarked } from '../../lib/data/rows.js'
import { withColumn } from '../../lib/data/spellings.js'
import { newNumbers, type Rows, setValue, valuesOf, wholeAt } from '../../lib/data/vector.js'
import type { Whole } from '../../lib/data/whole.js'
import { type Dimension, lockDimension } from './dimension.js'
import type { Meeting } from './history.js'
import { incomingOf, startOfLoad } from './incoming.js'
import type { Change, Ledger } from './ledger.js'
import { reckon } from './reckon.js'
import { rehearsedDimension } from './rehearsed.js'
import type { Shape } from './shape.js'
import { sieve } from './sieve.js'
import type { Target } from './target.js'
import { CHANGE, type Wanted } from './wanted.js'

/** What holds from the first row of a transaction to its commit. */
interface Load {
  dimension: Dimension
  /** In microseconds. It is taken once the table is locked, so that loads have their times in their order. */
  now: number
  /** The latest time of a row. */
  latest?: Whole
}

const meet = async ({ history }: Dimension, ours: Batch): Promise<Meeting> => ({
  ours,
  current: (await history?.currentFor(ours)) ?? [],
})

function latestIn(ours: Batch, { validFrom }: Shape, before: Whole | undefined): Whole | undefined {
  const times = read(columnOf(ours, (validFrom as TableColumn).name), 'timestamp', ours.rows, ours.size, () => {})
  let latest = before
  for (const row of ours.rows) if (latest === undefined || wholeAt(times, row) > latest) latest = wholeAt(times, row)
  return latest
}

/** Takes batches into a dimension, within the run's transaction. */
export class Loader {
  private load?: Load

  constructor(
    private readonly wanted: Wanted,
    private readonly target: Target,
  ) {}

  async push(batch: Batch, out: Output): Promise<void> {
    const load = await this.begin(batch)
    const { dimension } = load
    const failed = new Uint8Array(batch.size)
    const fail: Fail = (row, problem) => {
      failed[row] = 1
      out.fail(row, problem)
    }
    const sound = (some: Batch) => withRows(some, rowsMarked(batch.rows, failed, 0))
    const incoming = incomingOf(batch, this.wanted, dimension.shape, load.now, fail)
    const ours = sound(await dimension.asKept(sound(incoming), fail))
    const closes = this.wanted.options.onMissing === 'close'
    if (closes) {
      // A key is not missing just because its row is bad.
      await dimension.remember('seen', ours)
      await dimension.remember('seen', withRows(incoming, rowsMarked(batch.rows, failed, 1)))
    }

    const changes = valuesOf('text', new Array(batch.size).fill('unchanged'))
    const surrogateKeys = newNumbers('int', batch.size)
    const left = sieve(dimension.shape, await meet(dimension, ours), surrogateKeys)
    const counts: Record<Change, number> = {
      inserted: 0,
      updated: 0,
      unchanged: ours.rows.length - left.ours.rows.length,
    }
    for await (const [rows, ledger] of this.apply(dimension, left, fail)) {
      for (let i = 0; i < rows.length; i++) {
        const row = rows[i]
        if (failed[row]) continue
        counts[ledger.changes[row]]++
        changes.values[row] = ledger.changes[row]
        setValue(surrogateKeys, row, ledger.versions[row].surrogateKey)
      }
    }
    if (closes) load.latest = latestIn(sound(ours), dimension.shape, load.latest)
    for (const [change, count] of Object.entries(counts)) out.count('scd_rows', change, count)
    const { surrogateKey } = this.wanted.options
    out.emit('out', withColumn(surrogateKey ? withColumn(batch, surrogateKey, surrogateKeys) : batch, CHANGE, changes))
  }

  async flush(why: 'checkpoint' | 'end', out: Output): Promise<void> {
    if (this.wanted.options.onMissing === 'close') {
      if (why === 'checkpoint') throw partialLoad()
      await this.closeMissing(out)
    }
    this.forget()
  }

  private async closeMissing(out: Output): Promise<void> {
    const { host } = this.target
    const { table } = this.wanted.options
    // A row that never came this far may have had any key.
    if (host.errorsAbove() > 0) return host.note(`no missing key was closed in ${table}, as the load had error rows`)
    const { dimension, now, latest = startOfLoad(dimension.shape, now) } = await this.begin(undefined)
    const { closed, left } = await dimension.closeMissing(latest)
    out.count('scd_rows', 'closed', closed)
    if (left > 0) host.note(`${left} missing keys stay current in ${table}, as they are newer than the load`)
  }

  /** The lock and the staging tables end with the transaction. */
  forget(): void {
    this.load = undefined
  }

  private async begin(first: Batch | undefined): Promise<Load> {
    if (this.load) return this.load
    const { target, wanted } = this
    const dimension = await (target.host.rehearsal
      ? rehearsedDimension(target, wanted, first)
      : lockDimension(target.database, wanted, first))
    this.load = { dimension, now: 1000 * Date.now() }
    return this.load
  }

  /** If the database refuses some of the rows, each half is tried in turn, as though those rows had never come. */
  private async *apply(dimension: Dimension, meeting: Meeting, fail: Fail): AsyncGenerator<[Rows, Ledger]> {
    const { ours } = meeting
    const { rows } = ours
    if (rows.length === 0) return
    const isTimed = this.wanted.effectiveAt !== undefined
    const late: Parameters<Fail>[] = []
    const ledger = await reckon(dimension, meeting, isTimed, (...failure) => void late.push(failure))
    const numbers = ledger.added.length > 0 && (await dimension.surrogateKeys?.(ledger.added.length))
    if (numbers) for (const [i, version] of ledger.added.entries()) version.surrogateKey = numbers[i]
    try {
      await dimension.write(ledger, ours)
    } catch (thrown) {
      if (!(thrown instanceof Refusal)) throw thrown
      if (rows.length === 1) return fail(rows[0], new Problem('refused', thrown.message))
      for (const half of [rows.subarray(0, rows.length >> 1), rows.subarray(rows.length >> 1)]) {
        yield* this.apply(dimension, await meet(dimension, withRows(ours, half)), fail)
      }
      return
    }
    for (const failure of late) fail(...failure)
    if (isTimed && dimension.shape.validTo) {
      const successors = ledger.added.filter(({ row }) => ledger.past.has(ledger.ours.keys[row]))
      const fresh = Int32Array.from(successors, ({ row }) => row)
      await dimension.remember('fresh', withRows(ours, fresh))
    }
    yield [rows, ledger]
  }
}

export const partialLoad = (): Fault =>
  new Fault('onMissing: close needs a load that has every key, and this source gives only its new rows', {
    hint: 'Leave it out, or read a whole file or table.',
    path: ['onMissing'],
  })

import { withTimeout } from '../../lib/component/attempts.js'
import { Fault, messageOf } from '../../lib/component/errors.js'
import type { Output } from '../../lib/component/operator.js'
import { type ReturnedRows, shown } from '../../lib/component/returned-rows.js'
import type { Called } from '../../lib/component/row-calls.js'
import { type Batch, lineOf, sourceOf } from '../../lib/data/batch.js'
import { isRow, type Row } from '../../lib/data/objects.js'
import { Problem } from '../../lib/data/problem.js'
import { type Listed, PAGE_ROWS, pageOf, Unfinished } from './listing.js'

const MOST_ROWS_IN_A_BATCH = 2048

const itemsOf = (listed: Listed) => (listed instanceof Unfinished ? listed.items : (listed as unknown[]))

function problemIn(items: unknown[]): Problem | undefined {
  const index = items.findIndex((item) => !isRow(item) || item instanceof Problem)
  if (index < 0) return undefined
  if (items[index] instanceof Problem) return items[index]
  return new Problem('not_a_row', `the function gave ${shown(items[index])} in its list, but a row must be an object`)
}

/** Hands on the lists that some rows were turned into. Each new row has the origin of the one that it was made from. */
export class Expansion {
  private objects: Row[] = []
  private places: number[] = []

  constructor(
    private readonly batch: Batch,
    private readonly called: Called,
    private readonly out: Output,
    private readonly settings: { returned: ReturnedRows; timeout: number | undefined },
  ) {}

  async emit(): Promise<void> {
    const { called, out } = this
    const counts = { expanded: 0, empty: 0 }
    try {
      for (let place = 0; place < called.results.length; place++) {
        const listed = called.results[place] as Listed
        const problem = listed instanceof Problem ? listed : problemIn(itemsOf(listed))
        if (problem) out.fail(called.rows[place], problem)
        else {
          const items = itemsOf(listed) as Row[]
          counts[items.length > 0 ? 'expanded' : 'empty']++
          for (let from = this.add(items, 0, place); from < items.length; from = this.add(items, from, place)) {
            await this.handOn()
          }
          if (listed instanceof Unfinished) await this.stream(listed, place)
        }
      }
      for (const [result, rows] of Object.entries(counts)) out.count('flat_map_rows', result, rows)
      this.send()
    } finally {
      // One that is stuck in an `await` would never return.
      for (const each of called.results) if (each instanceof Unfinished) void Promise.allSettled([each.rest.return?.()])
    }
  }

  /** Takes as many items as there is room for, and says where it stopped. */
  private add(items: Row[], from: number, place: number): number {
    const end = Math.min(items.length, from + MOST_ROWS_IN_A_BATCH - this.objects.length)
    for (let i = from; i < end; i++) {
      this.objects.push(items[i])
      this.places.push(place)
    }
    return end
  }

  private async stream({ rest }: Unfinished, place: number): Promise<void> {
    const read = withTimeout((_: unknown, { signal }) => pageOf(rest, PAGE_ROWS, signal), this.settings.timeout)
    for (let more = true; more; ) {
      let page: Listed
      try {
        page = await read(undefined, { signal: this.out.signal })
      } catch (cause) {
        throw this.brokenOff(place, messageOf(cause), cause)
      }
      const items = itemsOf(page) as Row[]
      const problem = problemIn(items)
      if (problem) throw this.brokenOff(place, problem.message, undefined)
      for (let from = 0; from < items.length; from = this.add(items, from, place)) await this.handOn()
      more = page instanceof Unfinished
    }
  }

  private brokenOff(place: number, message: string, cause: unknown): Fault {
    const row = this.called.rows[place]
    const where = `${sourceOf(this.batch, row)}:${lineOf(this.batch, row)}`
    const hint = `Its first ${PAGE_ROWS} rows had gone on, so it could not be tried again or set aside.`
    return new Fault(`${where}: the function failed part of the way through its rows: ${message}`, { hint, cause })
  }

  private async handOn(): Promise<void> {
    this.send()
    await this.out.ready()
  }

  private send(): void {
    const { batch, called, objects, places } = this
    if (objects.length === 0) return
    ;[this.objects, this.places] = [[], []]
    this.out.emit('out', this.settings.returned.toNewBatch(batch, called, objects, Int32Array.from(places)))
  }
}

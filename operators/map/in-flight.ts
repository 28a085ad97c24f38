import type { Output } from '../../lib/component/operator.js'
import { roomFor } from '../../lib/component/pace.js'
import type { Emit, Failures, Remaining } from '../../lib/component/row-calls.js'
import { Bell, whenAborted } from '../../lib/component/waiting.js'
import type { Batch } from '../../lib/data/batch.js'
import { cellsOf } from '../../lib/data/objects.js'
import type { Rows } from '../../lib/data/vector.js'
import { withoutSkipping } from './hand-on.js'
import type { Runner } from './runner.js'

const FIRST_WINDOW = 64
const LARGEST_WINDOW = 2048
/** How long results wait for company before they go on as a batch. */
const LINGER_MILLISECONDS = 5

export interface Overlap {
  runner: Runner
  ordered: boolean
  /** Gives each row's lane. */
  lanesOf?(batch: Batch, rows: Rows): number[]
  failures: Failures
}

/** The results of one batch's calls, by place in the batch, from when they come until they are taken. */
class Results {
  private readonly held = new Map<number, unknown>()
  private readonly bell = new Bell()
  private fresh = 0
  private wanted = 0
  private isDue = false
  private timer?: NodeJS.Timeout
  private failure?: { reason: unknown }
  /** Those that were taken ahead of an earlier one. */
  private readonly ahead = new Set<number>()
  taken = 0
  /** Every place before this one has been taken. */
  unbroken = 0

  put(place: number, result: unknown): void {
    this.held.set(place, result)
    if (++this.fresh >= this.wanted) this.wake()
    else this.timer ??= setTimeout(this.wake, LINGER_MILLISECONDS)
  }

  readonly fail = (reason: unknown): void => {
    this.failure ??= { reason }
    this.wake()
  }

  /** Waits for half of the calls that are under way, or for any that have lingered. */
  async wait(started: number): Promise<void> {
    this.wanted = Math.ceil((started - this.taken - this.held.size + this.fresh) / 2)
    if (!this.isDue && this.fresh < this.wanted) await this.bell.rung()
    this.stop()
    ;[this.fresh, this.isDue] = [0, false]
    if (this.failure) throw this.failure.reason
  }

  take(ordered: boolean): { places: number[]; results: unknown[] } {
    const { held } = this
    const places = ordered ? [] : [...held.keys()].sort((a, b) => a - b)
    if (ordered) for (let place = this.taken; held.has(place); place++) places.push(place)
    const results = places.map((place) => held.get(place))
    for (const place of places) {
      held.delete(place)
      if (place === this.unbroken) this.unbroken++
      else this.ahead.add(place)
      while (this.ahead.delete(this.unbroken)) this.unbroken++
    }
    this.taken += places.length
    return { places, results }
  }

  stop(): void {
    clearTimeout(this.timer)
    this.timer = undefined
  }

  private readonly wake = (): void => {
    this.isDue = true
    this.bell.ring()
  }
}

/**
 * Keeps a window of rows in flight, and hands on their results. Every call of a batch is over before its `push` is,
 * which is why a checkpoint can never pass one.
 */
export class InFlight {
  /** The most rows that have been started and not yet handed on. */
  private window: number
  private readonly leastWindow: number

  constructor(private readonly overlap: Overlap) {
    const { width } = overlap.runner
    this.leastWindow = Number.isFinite(width) ? 2 * width : FIRST_WINDOW
    this.window = Math.max(this.leastWindow, FIRST_WINDOW)
  }

  async each(batch: Batch, out: Output, emit: Emit, remaining?: Remaining): Promise<void> {
    const { runner, ordered, lanesOf, failures } = this.overlap
    const all = remaining?.rows ?? batch.rows
    const arrived = new Results()
    const stopListening = whenAborted(out.signal, () => arrived.fail(out.signal.reason))
    try {
      for (let started = 0; arrived.taken < all.length; ) {
        const from = started
        const due = all.subarray(from, Math.max(from, arrived.taken + this.window))
        started += due.length
        const settle = (place: number, result: unknown) => arrived.put(from + place, result)
        const first = from === 0 ? remaining?.first : undefined
        if (due.length > 0)
          runner.run({ batch, rows: due, lanes: lanesOf?.(batch, due), first, settle, fail: arrived.fail })
        await arrived.wait(started)

        const { unbroken } = arrived
        const { places, results } = arrived.take(ordered)
        if (places.length === 0) continue
        this.window = Math.max(this.leastWindow, Math.min(2 * this.window, LARGEST_WINDOW, roomFor(results)))
        const rows = Int32Array.from(places, (place) => all[place])
        const called = { rows, cells: cellsOf(batch, rows), results }
        failures.report(called, out)
        const handOn = () => Promise.resolve(emit(called)).then(out.ready)
        await (ordered ? handOn() : withoutSkipping(batch, out, all[unbroken - 1], handOn))
      }
    } finally {
      stopListening()
      arrived.stop()
      runner.cancel()
    }
  }
}

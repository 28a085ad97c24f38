import type { Batch } from '../data/batch.js'
import type { Stage } from '../plan/stage.js'
import { addTo, type Counts, countOwn, type Failure, newCounts } from './outcome.js'

/** One stage's totals: plain numbers, added to once a batch and published only when asked for. */
export interface StageCounters extends Counts {
  verb: string
  bytes: { in?: number; out?: number }
  /** Time spent waiting for the stages below. */
  backpressureMilliseconds: number
  /** What the stage's step has to add to the report. */
  figures?: Record<string, unknown>
}

export class Counters {
  readonly stages = new Map<string, StageCounters>()
  /** Gets the name of what a stage counts itself, each time that it does. */
  onOwnCount?: (name: string) => void
  /** Gets each checkpoint's duration. */
  onCheckpoint?: (seconds: number) => void
  /** Gets the rows that a tap has copied. */
  onSample?: (stage: string, port: string, batch: Batch) => void
  onFailure?: (failure: Failure) => void

  constructor(stages: readonly Stage[]) {
    for (const stage of stages) {
      const ports = stage.kind === 'sink' ? ['out', ...stage.ports] : stage.ports
      const direction = stage.kind === 'source' ? 'in' : 'out'
      this.stages.set(stage.id, {
        ...newCounts(),
        verb: stage.verb,
        rowsOut: new Map(ports.map((port) => [port, 0])),
        bytes: stage.kind !== 'operator' && stage.format ? { [direction]: 0 } : {},
        backpressureMilliseconds: 0,
      })
    }
  }

  of(stage: string): StageCounters {
    return this.stages.get(stage) as StageCounters
  }

  errorsOf(stages: readonly string[]): number {
    return stages.reduce((sum, stage) => sum + (this.of(stage).rowsOut.get('error') ?? 0), 0)
  }

  addBytes(stage: string, direction: 'in' | 'out', count: number): void {
    const { bytes } = this.of(stage)
    if (count > 0) bytes[direction] = (bytes[direction] ?? 0) + count
  }

  count(stage: string, name: string, result: string, amount: number): void {
    countOwn(this.of(stage), name, result, amount)
    this.onOwnCount?.(name)
  }

  countFailure(failure: Failure): void {
    addTo(this.of(failure.stage).rowsOut, 'error', 1)
    this.onFailure?.(failure)
  }

  add(counts: ReadonlyMap<string, Counts>): void {
    for (const [stage, { rowsIn, rowsOut, dropped, own, busyMilliseconds, names, samples }] of counts) {
      const totals = this.of(stage)
      totals.rowsIn += rowsIn
      totals.busyMilliseconds += busyMilliseconds
      for (const [port, rows] of rowsOut) addTo(totals.rowsOut, port, rows)
      for (const [port, rows] of dropped) addTo(totals.dropped, port, rows)
      for (const [name, results] of own) for (const [result, amount] of results) this.count(stage, name, result, amount)
      for (const name of names) if (totals.names.size < MOST_NAMES) totals.names.add(name)
      for (const { port, batch } of samples ?? []) this.onSample?.(stage, port, batch)
    }
  }
}

/** Records may use ids as keys, and memory must stay flat even so. */
export const MOST_NAMES = 10_000

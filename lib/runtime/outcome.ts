import type { Batch } from '../data/batch.js'
import type { Message } from '../data/messages.js'

/** What a segment made of some rows. It is plain data: nothing has been written or counted yet. */
export interface Outcome {
  deliveries: Delivery[]
  failures: Failure[]
  /** By stage. */
  counts: Map<string, Counts>
}

/** What a stage on the main thread gets: rows, the bytes that they were encoded to, or a parallel step's digest. */
export type Delivery = { stage: string } & (
  | { batch: Batch }
  | { bytes: Uint8Array; rows: number }
  | { digest: unknown; firstLine: number }
)

/** A row that could not be processed. Its fields are the columns of an error row, but for the optional ones. */
export interface Failure {
  stage: string
  code: string
  message: string
  source: string
  position: number
  record: string
  /** For a row from a topic, whose `position` only puts it in order. */
  original?: Message
  /** Below a sort, what puts it in order instead. */
  turn?: number
}

/** The line, or on a topic `partition:offset`. */
export const placeOf = ({ position, original }: Failure): number | string =>
  original ? `${original.partition}:${original.offset}` : position

export interface Counts {
  rowsIn: number
  /** By port. */
  rowsOut: Map<string, number>
  /** By port: rows that left by a port with nothing attached. */
  dropped: Map<string, number>
  /** What the stage counts itself, by name and then by result. */
  own: Map<string, Map<string, number>>
  busyMilliseconds: number
  /** For a stage whose rows bring their own columns: the names that they brought. */
  names: Set<string>
  /** Copies of rows that left by a tapped port. */
  samples?: { port: string; batch: Batch }[]
}

export const newOutcome = (): Outcome => ({ deliveries: [], failures: [], counts: new Map() })

export const newCounts = (): Counts => ({
  rowsIn: 0,
  rowsOut: new Map(),
  dropped: new Map(),
  own: new Map(),
  busyMilliseconds: 0,
  names: new Set(),
})

export function addTo(counts: Map<string, number>, port: string, rows: number): void {
  counts.set(port, (counts.get(port) ?? 0) + rows)
}

export function countOwn({ own }: Counts, name: string, result: string, amount: number): void {
  const results = own.get(name) ?? new Map<string, number>()
  own.set(name, results)
  addTo(results, result, amount)
}

/** Makes the lines of a chunk's outcome, which count from 0, count from the start of its input. */
export function placeAt(outcome: Outcome, firstLine: number): void {
  for (const failure of outcome.failures) failure.position += firstLine
  for (const delivery of outcome.deliveries) if ('digest' in delivery) delivery.firstLine += firstLine
  const origins = new Set(
    outcome.deliveries.flatMap((delivery) => ('batch' in delivery ? [delivery.batch.origin] : [])),
  )
  for (const { samples = [] } of outcome.counts.values()) for (const { batch } of samples) origins.add(batch.origin)
  for (const origin of origins) origin.firstLine += firstLine
}

import { Fault } from '../component/errors.js'
import type { Decoded } from '../component/format.js'
import type { Batch } from '../data/batch.js'
import { take } from '../data/take.js'
import type { Node } from '../plan/node.js'
import { align } from '../plan/union.js'
import { Emissions, type Emitted } from './emissions.js'
import { failureOf } from './error-rows.js'
import { allLinks, onLink } from './links.js'
import { addTo, type Counts, countOwn, newCounts, newOutcome, type Outcome } from './outcome.js'

export interface TappedNode extends Node {
  /** By port, how many sample rows someone wants. Each count is in shared memory, so that workers see it change. */
  taps?: ReadonlyMap<string, Int32Array>
}

export type Nodes = ReadonlyMap<string, TappedNode>

/**
 * Takes rows through neighbouring parallel stages, until they reach a stage of the main thread or become a sink's
 * bytes. It has no side effects, so any thread can run it, and its outcome can be thrown away.
 */
export class Segment {
  readonly outcome: Outcome = newOutcome()

  constructor(private readonly nodes: Nodes) {}

  /** Starts from what a source has read. */
  enter(source: Node, { batch, bad = [], blank = 0 }: Decoded): Outcome {
    const counts = this.countsOf(source.id)
    counts.rowsIn += bad.length + blank
    if (blank > 0) addTo(counts.dropped, 'blank', blank)
    for (const { line, record, problem } of bad)
      this.outcome.failures.push(failureOf(source.id, batch, line, problem, record))
    if (batch.tombstones) this.passBy(source, batch)
    else if (batch.rows.length > 0) this.run(source, batch)
    return this.outcome
  }

  /** Hands a batch to each of some stages. */
  send(stages: readonly string[], batch: Batch): Outcome {
    for (const stage of stages) {
      const node = this.nodes.get(stage)
      const aligned = node?.aligns && !batch.tombstones ? align(batch, node.input) : batch
      // A step with a half on the main thread may still be holding the rows that came before a deletion.
      const runsHere = node?.inSegment && !(batch.tombstones && node.step?.absorb)
      if (runsHere && batch.tombstones && (node.step || node.dropsTombstones)) this.passBy(node, batch)
      else if (runsHere) this.run(node, aligned)
      else this.outcome.deliveries.push({ stage, batch: aligned })
    }
    return this.outcome
  }

  /** Takes deletions past a stage: down `out` and every link, or at a sink that cannot write them, nowhere. */
  passBy(node: Node, batch: Batch): Outcome {
    const counts = this.countsOf(node.id)
    counts.rowsIn += batch.rows.length
    if (node.dropsTombstones || node.step?.holdsRows) addTo(counts.dropped, 'tombstone', batch.rows.length)
    else {
      const hasOut = node.links.length === 0 || node.consumers.has('out')
      for (const port of [...node.links, ...(hasOut ? ['out'] : [])]) this.leave(node, { port, batch })
    }
    return this.outcome
  }

  /** Counts and passes on what a stage has emitted and failed. */
  forward(node: Node, emissions: Emissions): Outcome {
    const { emitted, failures, digests, counted } = emissions.drain()
    for (const each of counted) countOwn(this.countsOf(node.id), ...each)
    for (const digest of digests) this.outcome.deliveries.push({ stage: node.id, digest, firstLine: 0 })
    for (const failure of failures) this.outcome.failures.push(failure)
    const linked = emitted.filter(({ port }) => node.links.includes(port))
    for (const each of emitted) this.leave(node, each)
    if (linked.length > 0 && node.consumers.has('out')) {
      this.leave(node, { port: 'out', batch: allLinks(linked, node.links) })
    }
    return this.outcome
  }

  private leave(node: TappedNode, { port, batch }: Emitted): void {
    const counts = this.countsOf(node.id)
    const consumers = node.consumers.get(port)
    const isLink = node.links.includes(port)
    addTo(counts.rowsOut, port, batch.rows.length)
    if (node.step?.schemas?.[port]?.openAt?.includes(node.id)) {
      for (const name of batch.columns.keys()) counts.names.add(name)
    }
    const wanted = node.taps?.get(port)?.[0]
    if (wanted && !batch.tombstones) {
      const sample = take(batch, batch.rows.subarray(0, wanted))
      counts.samples = [...(counts.samples ?? []), { port, batch: sample }]
    }
    if (consumers) this.send(consumers, isLink ? onLink(batch, port, node.links) : batch)
    else if (!isLink && (!node.writes || batch.tombstones)) addTo(counts.dropped, port, batch.rows.length)
  }

  private run(node: Node, batch: Batch): void {
    const counts = this.countsOf(node.id)
    const emissions = new Emissions(node.id, batch)
    const started = performance.now()
    let bytes: Uint8Array | undefined
    try {
      node.step?.push(batch, emissions)
      bytes = node.encoder?.encode(batch, emissions.fail) as Uint8Array | undefined
    } catch (thrown) {
      throw Fault.of(thrown, node.id)
    }
    counts.rowsIn += batch.rows.length
    counts.busyMilliseconds += performance.now() - started

    const rows = batch.rows.length - emissions.failedCount
    if (bytes) this.outcome.deliveries.push({ stage: node.id, bytes, rows })
    if (node.kind === 'counter') addTo(counts.rowsOut, 'out', rows)
    this.forward(node, emissions)
  }

  private countsOf(stage: string): Counts {
    const counts = this.outcome.counts.get(stage) ?? newCounts()
    this.outcome.counts.set(stage, counts)
    return counts
  }
}

/** The stages in the segment that starts at `entry`, and whether any batch leaves it. */
export function segmentFrom(entry: Node, nodes: Nodes): { members: Node[]; deliversBatches: boolean } {
  const members = new Set([entry])
  let deliversBatches = false
  for (const member of members) {
    for (const [port, consumers] of member.consumers) {
      // Error rows are made on the main thread, once their lines are known.
      for (const node of port === 'error' ? [] : consumers.map((id) => nodes.get(id))) {
        if (node?.inSegment) members.add(node)
        else deliversBatches = true
      }
    }
  }
  return { members: [...members], deliversBatches }
}

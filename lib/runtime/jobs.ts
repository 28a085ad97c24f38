import { loadBuiltIn } from '../catalog.js'
import type { Format } from '../component/format.js'
import type { Operator } from '../component/operator.js'
import { Inquiry } from '../plan/knowledge.js'
import { bindNode, type Node } from '../plan/node.js'
import { censusJob } from './census.js'
import type { Decoder, Job, Order } from './job.js'
import type { Outcome } from './outcome.js'
import { type Nodes, Segment, segmentFrom } from './segment.js'

export function segmentJob(source: Node, nodes: Nodes, format: Decoder | undefined): Job<Outcome> {
  return {
    format,
    keepsBatch: segmentFrom(source, nodes).deliversBatches,
    process(decoded) {
      const segment = new Segment(nodes)
      segment.enter(source, decoded)
      for (const next of decoded.following ?? []) segment.enter(source, next)
      return segment.outcome
    },
  }
}

/** Makes a job on a worker. */
export async function jobOf(order: Order): Promise<Job<unknown>> {
  const format = await loadBuiltIn<Format>(order.format)
  if (order.kind === 'census') return censusJob(format, order.form)
  const setting = { ...order.facts, functions: [], inquiry: new Inquiry() }
  const nodes = new Map<string, Node>()
  for (const wiring of order.wirings) {
    const definition = wiring.module && (await loadBuiltIn<Operator | Format>(wiring.module))
    nodes.set(wiring.id, bindNode(wiring, definition, setting))
  }
  return segmentJob(nodes.get(order.wirings[0].id) as Node, nodes, format)
}

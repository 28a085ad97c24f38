import type { ModuleExport } from '../catalog.js'
import type { Encoder, Format, RecordFormat } from '../component/format.js'
import type { Operator, Step } from '../component/operator.js'
import type { Schema } from '../component/schema.js'
import type { Consumers } from './graph.js'
import { makeInput } from './input.js'
import type { Setting } from './setting.js'
import { bindSource } from './source-step.js'
import type { Declarations } from './stage-options.js'

/** All that a thread needs to bind one stage, as plain data. */
export interface Wiring {
  id: string
  kind: 'source' | 'operator' | 'encoder' | 'counter' | 'sink'
  /** Where its operator or format can be loaded. */
  module?: ModuleExport
  options: Record<string, unknown>
  shared?: unknown
  input: Schema
  /** Its batches come from several places, and must be lined up with `input`. */
  aligns: boolean
  endless: boolean
  /** A sink that has no way to write a deletion. */
  dropsTombstones?: boolean
  consumers: Consumers
  links: readonly string[]
}

/** A bound stage. */
export interface Node extends Wiring {
  step?: Step
  encoder?: Encoder
  /** It runs inside segments, on whichever thread has the batch. Otherwise batches are delivered to the main thread. */
  inSegment: boolean
}

export function bindNode(
  wiring: Wiring,
  definition: Operator | Format | RecordFormat | undefined,
  setting: Setting,
): Node {
  const { id, kind, options } = wiring
  if (kind === 'source') {
    const step = bindSource(id, options.columns as Declarations, wiring.aligns, setting)
    return { ...wiring, step, inSegment: true }
  }
  if (!definition) return { ...wiring, inSegment: kind === 'counter' }

  const input = makeInput(wiring, wiring.input, setting)
  const bound =
    definition.kind === 'operator'
      ? { step: definition.bind(options, input, wiring.shared) }
      : { encoder: definition.writing.bind(options, input, wiring.shared) }
  const portable = wiring.module !== undefined && !setting.inquiry.mainThreadOnly.has(id)
  return { ...wiring, ...bound, inSegment: portable && (bound.step ?? bound.encoder).parallel === true }
}

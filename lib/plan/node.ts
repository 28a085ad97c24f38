import type { BuiltIn } from '../catalog.js'
import type { Encoder, Format, RecordFormat } from '../component/format.js'
import type { Input, Operator, Step } from '../component/operator.js'
import type { Schema } from '../component/schema.js'
import type { Split } from '../component/split.js'
import type { Declarations } from '../data/declared/declared.js'
import { checkedStep } from './checked-step.js'
import type { Consumers } from './graph.js'
import { makeInput } from './input.js'
import type { Setting } from './setting.js'
import { bindSource } from './source-step.js'
import { SplitEncoder } from './split/encoder.js'

/** All that a thread needs to bind one stage, as plain data. */
export interface Wiring {
  id: string
  kind: 'source' | 'operator' | 'encoder' | 'counter' | 'sink'
  /** Where its operator or format can be loaded. */
  module?: BuiltIn
  options: Record<string, unknown>
  shared?: unknown
  input: Schema
  /** Its batches come from several places, and must be lined up with `input`. */
  aligns: boolean
  endless: boolean
  resumes: boolean
  /** An operator that counts as a sink. */
  writes?: boolean
  /** A sink that has no way to write a deletion. */
  dropsTombstones?: boolean
  /** For a sink that writes an output for each value of some columns. */
  split?: Split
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

const splitColumnsOf = (wiring: Wiring, setting: Setting) =>
  (wiring.split?.columns ?? []).map((name) => makeInput(wiring, wiring.input, setting).column(name))

export const encoderOf = (wiring: Wiring, setting: Setting, bindFormat: () => Encoder): Encoder =>
  wiring.split ? new SplitEncoder(wiring.split, splitColumnsOf(wiring, setting), bindFormat) : bindFormat()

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
  // A sink that binds its format later must still refuse an unknown column now.
  if (!definition) splitColumnsOf(wiring, setting)
  if (!definition) return { ...wiring, inSegment: kind === 'counter' }

  const input = makeInput(wiring, wiring.input, setting)
  const bound =
    definition.kind === 'operator'
      ? { step: stepOf(definition, wiring, input) }
      : { encoder: encoderOf(wiring, setting, () => definition.writing.bind(options, input, wiring.shared)) }
  const portable = wiring.module !== undefined && !setting.inquiry.mainThreadOnly.has(id)
  return { ...wiring, ...bound, inSegment: portable && (bound.step ?? bound.encoder).parallel === true }
}

function stepOf(operator: Operator, { options, shared, module, links }: Wiring, input: Input): Step {
  const step = operator.bind(options, input, shared)
  return module ? step : checkedStep(step, [...(operator.ports?.(options) ?? ['out']), ...links], input.schema)
}

import type { Host } from '../component/host.js'
import type { Operator } from '../component/operator.js'
import type { Sink, SinkHost } from '../component/sink.js'
import type { ByteInput, Feed, Source } from '../component/source.js'
import { makePlan } from './plan.js'
import type { Described } from './spec.js'

/** A job made harmless: its sinks keep nothing, and its sources commit nothing. */
export interface Rehearsal {
  described: Described
  replace: Record<string, string>
  /** False once a source has turned out to be a pipe, or to have no end. */
  repeatable: boolean
  onEndless?(): void
}

/** Rows are still turned into its format's bytes, since that is often the larger part of the work. */
function withoutWriting({ kind, name, summary, options, optionsIn, expressions, prepare, splitting }: Sink): Sink {
  // The engine compresses for a writer that does not, but only in a finite run.
  const open = async (_options: unknown, { endless }: SinkHost) => ({ compresses: endless, write() {} })
  const described = { kind, name, summary, options, optionsIn, expressions, prepare }
  return { ...described, carries: 'bytes', open, splitting: splitting && { columns: splitting.columns, open } }
}

function withoutCommitting(source: Source, rehearsal: Rehearsal): Source {
  async function open(options: Record<string, unknown>, host: Host): Promise<Feed | ByteInput[]> {
    if (host.reference) return source.open(options, host)
    const opened = await source.open(options, { ...host, rehearsal: true })
    if (Array.isArray(opened)) {
      rehearsal.repeatable &&= opened.every(({ size }) => size !== undefined)
      return opened
    }
    rehearsal.repeatable &&= !opened.endless
    if (opened.endless) rehearsal.onEndless?.()
    return Object.assign(opened, { commit: undefined })
  }
  return { ...source, open } as Source
}

const rehearsing = (operator: Operator): Operator => ({
  ...operator,
  prepare: async (options, host) => operator.prepare?.(options, { ...host, rehearsal: true }),
})

export async function rehearsalOf(job: Described, params: Record<string, unknown> | undefined): Promise<Rehearsal> {
  const { stages } = await makePlan(job, { params })
  const rehearsal: Rehearsal = { described: job, replace: {}, repeatable: true }
  // A flow looks for a part among its own first, so these stand in for the ones with their names.
  const standIns: (Source | Sink | Operator)[] = []
  for (const stage of stages) {
    if (stage.kind === 'source') standIns.push(withoutCommitting(stage.definition, rehearsal))
    if (stage.kind === 'operator' && stage.definition.writes) standIns.push(rehearsing(stage.definition))
    if (stage.kind !== 'sink') continue
    if (stage.definition.carries === 'bytes') standIns.push(withoutWriting(stage.definition))
    else rehearsal.replace[stage.id] = 'discard'
  }
  rehearsal.described = { ...job, use: [...standIns, ...(job.use ?? [])] }
  return rehearsal
}

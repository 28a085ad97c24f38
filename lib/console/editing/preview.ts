import { checkFlow, type Options as RunOptions, runFlow } from '../../api/run-flow.js'
import { Fault } from '../../component/errors.js'
import type { Source } from '../../component/source.js'
import type { DescribedJob } from '../../jobs/spec.js'
import type { StageReport } from '../../metrics/report.js'
import { draw } from '../../plan/draw.js'
import type { Drawing } from '../../plan/drawing.js'
import { FlowError } from '../../plan/flow-error.js'
import { Parts } from '../../plan/parts.js'
import { rehearsalOf } from '../../plan/rehearsal.js'
import type { Described, FlowSpec, StageSpec } from '../../plan/spec.js'
import type { Monitor } from '../monitor.js'
import type { Context } from '../trial.js'
import { inputText } from './edits.js'

export const PREVIEW_ROWS = 1000
/** How long a preview waits for the rows of a source that has no end. */
const ENDLESS_MILLISECONDS = 3000

const firstRowsOf = (source: string) => `${source}--first-rows`

/** Standard input is the console's own, and could be read only once. */
export async function withoutStandardInput(job: DescribedJob): Promise<DescribedJob> {
  const stream = (await new Parts().load('source', 'stream'))?.definition
  const hint = 'Name a file here, or run the job from the command line.'
  const open = () => Promise.reject(new Fault('the console cannot read standard input', { hint }))
  return { ...job, use: [{ ...stream, open } as Source, ...(job.use ?? [])] }
}

/** The flow less some stages, with a limit below each source, and a sink at every port that has nothing. */
function cutDown(spec: FlowSpec, drawing: Drawing, leftOut: Set<string>): FlowSpec {
  const kept = drawing.nodes.slice(0, spec.flow.length).map((node, at) => ({ ...node, written: spec.flow[at] }))
  const nodes = kept.filter(({ id }) => !leftOut.has(id))
  const links = drawing.links.filter(({ to, implied }) => !implied && !leftOut.has(to))
  const sources = nodes.filter(({ verb }) => verb === 'from').map(({ id }) => id)
  const inputOf = (stage: string, port: string) =>
    port === 'out' && sources.includes(stage) ? firstRowsOf(stage) : inputText({ stage, port })

  const flow = nodes.flatMap(({ id, verb, written, ports }): StageSpec[] => {
    const input = links.filter(({ to }) => to === id).map(({ from, port }) => inputOf(from, port))
    const open = ports.filter((port) => !links.some((link) => link.from === id && link.port === port))
    return [
      { ...written, id, ...(verb !== 'from' && { input }) },
      ...(verb === 'from' ? [{ id: firstRowsOf(id), input: id, limit: PREVIEW_ROWS }] : []),
      ...open
        .filter((port) => port !== 'error' || spec.errors === undefined)
        .map((port) => ({ id: `${id}--${port}--end`, input: inputOf(id, port), to: 'discard' })),
    ]
  })
  return { ...spec, flow, errors: spec.errors === undefined ? undefined : 'discard', delivery: undefined }
}

/** Gives `work` as much of a flow as has no fault, and tells which stages it left out. `found` gets their faults. */
async function onSoundPart(
  job: Context,
  work: (part: Described) => Promise<unknown>,
  found: Fault[] = [],
): Promise<string[]> {
  const drawing = await draw(job, job.params)
  const { nodes, links } = drawing
  const leftOut = new Set<string>()
  let faulty = nodes
    .slice(0, job.spec.flow.length)
    .filter(({ id, verb }) => verb !== 'from' && !links.some(({ to }) => to === id))
    .map(({ id }) => id)
  for (;;) {
    for (const id of faulty) leftOut.add(id)
    for (const id of leftOut) for (const { from, to, implied } of links) if (from === id && !implied) leftOut.add(to)
    try {
      await work({ ...job, spec: cutDown(job.spec, drawing, leftOut) })
      return [...leftOut]
    } catch (thrown) {
      const faults = thrown instanceof FlowError ? thrown.faults : []
      found.push(...faults.filter(({ details }) => nodes.some(({ id }) => id === details.stage)))
      const named = faults.map(({ details }) => details.stage)
      faulty = nodes.map(({ id }) => id).filter((id) => named.includes(id) && !leftOut.has(id))
      const hasSource = nodes.some(({ id, verb }) => verb === 'from' && !leftOut.has(id) && !faulty.includes(id))
      if (faulty.length === 0 || !hasSource) throw thrown
    }
  }
}

/** A source reads a whole chunk, of which only the first rows go on. */
function asFirstRows(stages: StageReport[]): StageReport[] {
  return stages.map((stage) => {
    const out = stages.find(({ id }) => id === firstRowsOf(stage.id))?.rowsOut.out
    return out === undefined
      ? stage
      : { ...stage, rowsIn: out + stage.rowsOut.error, rowsOut: { ...stage.rowsOut, out } }
  })
}

/** Runs the sound part of a flow on its first rows. Nothing is written or committed, and no group is joined. */
export async function preview(job: Context, monitor: Monitor, stop: AbortSignal): Promise<void> {
  monitor.adjust = asFirstRows
  const leftOut = await onSoundPart(job, async (part) => {
    const rehearsal = await rehearsalOf(part, job.params)
    const patience = new AbortController()
    rehearsal.onEndless = () => void setTimeout(() => patience.abort(), ENDLESS_MILLISECONDS).unref()
    const { described, replace } = rehearsal
    const signal = AbortSignal.any([stop, patience.signal])
    await runFlow(described, { params: job.params, replace, threads: 1, signal, watch: monitor.watch })
  })
  if (leftOut.length > 0) monitor.notes.push(`The preview left out ${leftOut.join(', ')}, because of faults.`)
  const hasErrors = monitor.live().stages.some(({ id, rowsIn }) => id.endsWith('--error--end') && rowsIn > 0)
  if (hasErrors) monitor.notes.push('A run would fail at the first error, since the job has no errors location.')
}

/** Binds what is sound of a flow, which tells the columns at its ports. Gives the faults that it meets on the way. */
export async function bindSoundPart(job: Context, options: RunOptions): Promise<Fault[]> {
  async function bind(part: Described) {
    const { described, replace } = await rehearsalOf(part, job.params)
    await checkFlow(described, { ...options, params: job.params, replace })
  }
  const found: Fault[] = []
  await onSoundPart(job, bind, found).catch(() => {})
  return found
}

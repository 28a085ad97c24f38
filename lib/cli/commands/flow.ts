import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Command } from 'commander'
import { checkFlow } from '../../api/run-flow.js'
import { connectorFor, formatFor } from '../../catalog.js'
import { Fault } from '../../component/errors.js'
import { unlinked } from '../../component/job-link.js'
import { dialectOf } from '../../component/table.js'
import { isRow } from '../../data/objects.js'
import { type DescribedJob, flowParts, plainFlowOf } from '../../jobs/spec.js'
import { Connections } from '../../plan/connections.js'
import { FlowError } from '../../plan/flow-error.js'
import { Parts } from '../../plan/parts.js'
import type { Described, FlowSpec, StageSpec } from '../../plan/spec.js'
import { type Flags, sourceOptionsOf } from '../flags.js'
import { type RunFlags, runAndShow } from '../run-and-show.js'

const connectorOf = (kind: 'source' | 'sink', location: unknown) =>
  connectorFor(kind, location, false, new Parts().names(kind))

/** The format that standard output takes after an input: JSON Lines for a topic, and CSV where its own is no stream. */
function formatOf(input: string, told: string | undefined): string {
  if (connectorOf('source', input) === 'kafka') return 'jsonl'
  const format = told ?? formatFor(input)
  return dialectOf(input) || ['xlsx', 'parquet'].includes(format) ? 'csv' : format
}

/** A sink whose location has no extension of its own follows the input's format. */
function sinkFor(to: string, told: string | undefined, inputFormat: string, delimiter?: string): StageSpec {
  const format = told ?? (to === '-' || to.startsWith('/dev/') ? inputFormat : undefined)
  return { to, ...(format && { format }), ...(delimiter !== undefined && { delimiter }) }
}

export function filterCommand(
  condition: string,
  input: string,
  flags: Flags & { output: string; reject?: string },
  command: Command,
) {
  const { output, reject, errors, outputFormat, outputDelimiter } = flags
  const inputFormat = formatOf(input, flags.inputFormat)
  const stages: StageSpec[] = [
    { id: 'input', from: input, ...sourceOptionsOf(command) },
    { id: 'filter', filter: condition },
    { id: 'output', ...sinkFor(output, outputFormat, inputFormat, outputDelimiter) },
  ]
  if (reject)
    stages.push({ id: 'rejects', input: 'filter.reject', ...sinkFor(reject, undefined, outputFormat ?? inputFormat) })
  return runAndShow({ spec: { flow: stages, errors } }, flags).catch((thrown) => {
    const lacksInput = thrown instanceof FlowError && thrown.faults.some(({ details }) => details.absent)
    if (!lacksInput || !existsSync(condition)) throw thrown
    const hint = `The condition comes first, and ${condition} is a file. Swap the two.`
    throw new FlowError(thrown.faults.map(({ message, details }) => new Fault(message, { ...details, hint })))
  })
}

export function convertCommand(input: string, output: string, flags: Flags, command: Command) {
  const { errors, outputFormat, outputDelimiter } = flags
  const inputFormat = formatOf(input, flags.inputFormat)
  const stages = [
    { id: 'input', from: input, ...sourceOptionsOf(command) },
    { id: 'output', ...sinkFor(output, outputFormat, inputFormat, outputDelimiter) },
  ]
  return runAndShow({ spec: { flow: stages, errors } }, flags)
}

/** The job, with the flags for inputs and outputs put on those of its stages that carry bytes. */
async function readWithFlags(path: string, { errors, outputFormat }: Flags, command: Command): Promise<DescribedJob> {
  const described = await (await import('../../jobs/job-file.js')).readJobFile(path)
  const { spec } = described
  const withFlags = (stage: StageSpec) => {
    if (!isRow(stage)) return stage
    const { from } = new Connections(Object(spec.connections)).resolve(stage, 'from')
    const readsBytes = ['file', 'stream'].includes(connectorOf('source', from))
    if (readsBytes && 'from' in stage) return { ...stage, ...sourceOptionsOf(command) }
    return stage.to === '-' && outputFormat ? { ...stage, format: outputFormat } : stage
  }
  for (const holder of [spec, spec.steps].flat().map(Object)) {
    if (Array.isArray(holder.flow)) holder.flow = holder.flow.map(withFlags)
  }
  // A path on the command line starts from the current folder, and not from the job's.
  if (errors) spec.errors = connectorOf('sink', errors) === 'file' ? resolve(errors) : errors
  return described
}

/** For a command that takes one flow, and leaves its state alone. */
export async function jobWithFlags(path: string, flags: Flags, command: Command): Promise<Described> {
  const job = await readWithFlags(path, flags, command)
  const { steps, state: _, schedule: __, tasks: ___, ...spec } = job.spec
  if (!steps) return { spec: spec as FlowSpec, use: flowParts(job), file: job.file, job: unlinked }
  const hint = 'Put the flow in a file of its own.'
  throw new FlowError([new Fault(`${path} has steps, and ${command.name()} takes one flow`, { hint })])
}

export async function runCommand(path: string, flags: RunFlags, command: Command): Promise<void> {
  await runAndShow(await readWithFlags(path, flags, command), flags)
}

export async function checkCommand(path: string, flags: Flags, command: Command): Promise<void> {
  const job = await readWithFlags(path, flags, command)
  const flow = plainFlowOf(job)
  const options = { params: flags.param }
  const notes = await (flow
    ? checkFlow(flow, options)
    : (await import('../../jobs/run/run-job.js')).checkSteps(job, options))
  process.stderr.write([...notes, `${path}: no faults found`, ''].join('\n'))
}

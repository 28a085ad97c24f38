import { resolve } from 'node:path'
import type { Command } from 'commander'
import { checkFlow } from '../api/run-flow.js'
import { connectorFor, formatFor } from '../catalog.js'
import { isRow } from '../data/objects.js'
import { Parts } from '../plan/parts.js'
import type { Described, StageSpec } from '../plan/spec.js'
import { type Flags, sourceOptionsOf } from './flags.js'
import { runAndShow } from './run-and-show.js'

const connectorOf = (kind: 'source' | 'sink', location: unknown) =>
  connectorFor(kind, location, false, new Parts().names(kind))

/** The format that standard output takes after an input. A topic's rows are shown as JSON Lines. */
const formatOf = (input: string, told: string | undefined) =>
  connectorOf('source', input) === 'kafka' ? 'jsonl' : (told ?? formatFor(input))

/** A sink whose location has no extension of its own follows the input's format. */
function sinkFor(to: string, told: string | undefined, inputFormat: string): StageSpec {
  const format = told ?? (to === '-' || to.startsWith('/dev/') ? inputFormat : undefined)
  return format ? { to, format } : { to }
}

export function filterCommand(
  condition: string,
  input: string,
  flags: Flags & { output: string; reject?: string },
  command: Command,
) {
  const { output, reject, errors, outputFormat } = flags
  const inputFormat = formatOf(input, flags.inputFormat)
  const stages: StageSpec[] = [
    { id: 'input', from: input, ...sourceOptionsOf(command) },
    { id: 'filter', filter: condition },
    { id: 'output', ...sinkFor(output, outputFormat, inputFormat) },
  ]
  if (reject)
    stages.push({ id: 'rejects', input: 'filter.reject', ...sinkFor(reject, undefined, outputFormat ?? inputFormat) })
  return runAndShow({ spec: { flow: stages, errors } }, flags)
}

export function convertCommand(input: string, output: string, flags: Flags, command: Command) {
  const { errors, outputFormat } = flags
  const inputFormat = formatOf(input, flags.inputFormat)
  const stages = [
    { id: 'input', from: input, ...sourceOptionsOf(command) },
    { id: 'output', ...sinkFor(output, outputFormat, inputFormat) },
  ]
  return runAndShow({ spec: { flow: stages, errors } }, flags)
}

/** The job, with the flags for inputs and outputs put on those of its stages that carry bytes. */
export async function jobWithFlags(
  path: string,
  { errors, outputFormat }: Flags,
  command: Command,
): Promise<Described> {
  const described = await (await import('../jobs/job-file.js')).readJobFile(path)
  const { spec } = described
  const withFlags = (stage: StageSpec) => {
    if (!isRow(stage)) return stage
    const readsBytes = ['file', 'stream'].includes(connectorOf('source', stage.from))
    if (readsBytes) return { ...stage, ...sourceOptionsOf(command) }
    return stage.to === '-' && outputFormat ? { ...stage, format: outputFormat } : stage
  }
  if (Array.isArray(spec.flow)) spec.flow = spec.flow.map(withFlags)
  // A path on the command line starts from the current folder, and not from the job's.
  if (errors) spec.errors = connectorOf('sink', errors) === 'file' ? resolve(errors) : errors
  return described
}

export async function runJob(path: string, flags: Flags, command: Command): Promise<void> {
  await runAndShow(await jobWithFlags(path, flags, command), flags)
}

export async function checkJob(path: string, flags: Flags, command: Command): Promise<void> {
  const notes = await checkFlow(await jobWithFlags(path, flags, command), { params: flags.param })
  process.stderr.write([...notes, `${path}: no faults found`, ''].join('\n'))
}

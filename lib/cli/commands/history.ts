import { Fault } from '../../component/errors.js'
import { formatJson } from '../../data/json.js'
import { historyOf, type PastRun } from '../../jobs/history.js'
import { readJobFile } from '../../jobs/job-file.js'
import { FlowError } from '../../plan/flow-error.js'
import type { Flags } from '../flags.js'
import { print } from '../print.js'
import { pairs, stepTable } from '../step-table.js'
import { table } from '../table.js'

interface HistoryFlags extends Pick<Flags, 'param'> {
  limit: string
  json?: boolean
}

const refusal = (message: string) => new FlowError([new Fault(message)])

function numberIn(text: string, what: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text)
  throw refusal(`${what}: expected a whole number above 0`)
}

function runTable(runs: PastRun[]): string {
  const rows = runs.map(({ id, startedAt, seconds, status, params, error }) => [
    String(id),
    startedAt.replace(/\.\d+/, ''),
    seconds === null ? '' : `${seconds.toFixed(2)} s`,
    status,
    pairs(params),
    error?.split('\n')[0] ?? '',
  ])
  return table([['run', 'started', 'took', 'status', 'parameters', 'error'], ...rows], [0, 2])
}

export async function historyCommand(path: string, wanted: string | undefined, flags: HistoryFlags): Promise<void> {
  const run = wanted === undefined || wanted === 'last' ? undefined : numberIn(wanted, 'the run')
  const limit = wanted ? 1 : numberIn(flags.limit, '--limit')
  const runs = await historyOf(await readJobFile(path), { params: flags.param, limit, run })
  if (wanted && runs.length === 0) throw refusal(`${path} has no ${run ? `run ${run}` : 'runs'}`)
  if (flags.json) return print(formatJson({ version: 1, runs }))
  if (runs.length === 0) return void process.stderr.write(`${path} has no runs\n`)
  const [{ steps, error }] = runs
  await print(
    wanted
      ? [runTable([{ ...runs[0], error: null }]), stepTable(steps), error ?? []].flat().join('\n\n')
      : runTable(runs),
  )
}

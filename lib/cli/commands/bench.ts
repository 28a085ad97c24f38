import { runFlow } from '../../api/run-flow.js'
import type { Report } from '../../metrics/report.js'
import { type Rehearsal, rehearsalOf } from '../../plan/rehearsal.js'
import type { Described } from '../../plan/spec.js'
import { type Figures, figuresOf, showFigures } from '../bench/figures.js'
import type { Flags } from '../flags.js'
import { print } from '../print.js'

/** A flow of a few rows would otherwise pile up reports without end. */
const MOST_RUNS = 1000

export interface BenchFlags extends Flags {
  seconds: number
  json?: boolean
}

async function runOnce(rehearsal: Rehearsal, { param: params, threads, seconds }: BenchFlags): Promise<Report> {
  const limit = new AbortController()
  let timer: NodeJS.Timeout | undefined
  rehearsal.onEndless = () => {
    timer ??= setTimeout(() => limit.abort(), 1000 * seconds)
  }
  const { described, replace } = rehearsal
  return runFlow(described, { params, threads, replace, signal: limit.signal }).finally(() => clearTimeout(timer))
}

async function measure(job: Described, flags: BenchFlags): Promise<Figures> {
  const rehearsal = await rehearsalOf(job, flags.param)
  const deadline = performance.now() + 1000 * flags.seconds
  const reports: Report[] = []
  do {
    const started = performance.now()
    const report = await runOnce(rehearsal, flags)
    // A report's own time is in whole milliseconds.
    reports.push({ ...report, seconds: (performance.now() - started) / 1000 })
  } while (rehearsal.repeatable && performance.now() < deadline && reports.length < MOST_RUNS)
  return figuresOf(reports, 1024 * process.resourceUsage().maxRSS)
}

export async function benchCommand(job: Described, flags: BenchFlags): Promise<void> {
  const figures = await measure(job, flags)
  await print(flags.json ? JSON.stringify(figures, undefined, 2) : showFigures(figures))
}

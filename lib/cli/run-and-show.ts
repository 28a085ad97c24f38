import { RunError, runFlow } from '../api/run-flow.js'
import { shutdownSignal } from '../api/shutdown-signal.js'
import { type DescribedJob, plainFlowOf } from '../jobs/spec.js'
import type { JobReport, StepReport } from '../metrics/job-report.js'
import type { Progress } from '../metrics/report.js'
import type { Flags } from './flags.js'
import { logger } from './logger.js'

export interface RunFlags extends Flags {
  resume?: boolean
  scheduled?: boolean
  console?: true | number
}

/** Runs a job for the command line, where everything but data goes to standard error. */
export async function runAndShow(job: DescribedJob, flags: RunFlags): Promise<void> {
  const { param: params, threads, drainTimeout, metrics, quiet, report: reportPath, resume, scheduled } = flags
  const writeReport = reportPath ? await (await import('./report-file.js')).reportWriter(reportPath, job) : undefined
  const say = (line: string) => quiet || process.stderr.write(`${line}\n`)
  const terminal = process.stderr.isTTY && !quiet ? await import('./terminal.js') : undefined
  // A bar would garble rows that go to the same screen, and the lines of other steps.
  const printsRows = process.stdout.isTTY && JSON.stringify(job.spec, ['flow', 'to']).includes('"-"')
  const bar = printsRows || job.spec.steps || scheduled ? undefined : terminal?.progressBar()

  let announced = false
  function onProgress(progress: Progress) {
    if (progress.metricsUrl && !announced) say(`Metrics are at ${progress.metricsUrl}`)
    announced = true
    bar?.show(progress)
  }

  async function close(ending: JobReport | Error) {
    const report = ending instanceof RunError ? ending.report : ending
    if (report instanceof Error) return
    for (const note of report.notes) say(note)
    if (terminal && job.spec.steps) say(terminal.closingSteps(report))
    else if (terminal && report.status !== 'failed') say(terminal.closingTable(report))
    await writeReport?.(report)
  }

  const onLog = quiet ? undefined : logger(job.spec.name)
  // The address has the token, so even a quiet run prints it.
  const console = flags.console !== undefined && {
    port: flags.console === true ? 0 : flags.console,
    onAddress: (url: string) => void process.stderr.write(`The console is at ${url}\n`),
  }
  const options = { params, threads, drainTimeout, metrics, console, onProgress, onLog, signal: shutdownSignal() }
  async function run(): Promise<JobReport | undefined> {
    const flow = plainFlowOf(job)
    if (flow && !scheduled) return runFlow(flow, options)
    const { runScheduled, runSteps } = await import('../jobs/run/run-job.js')
    const onStep = terminal && job.spec.steps && ((step: StepReport) => void say(terminal.stepLine(step)))
    const ofJob = { ...options, resume, onStep, passesOutput: true }
    return scheduled ? void (await runScheduled(job, { ...ofJob, onRun: close })) : runSteps(job, ofJob)
  }

  await run()
    .finally(bar?.clear)
    .then(
      (report) => report && close(report),
      (error) => (error instanceof RunError ? close(error) : Promise.resolve()).then(() => Promise.reject(error)),
    )
}

import { RunError, runFlow } from '../api/run-flow.js'
import { shutdownSignal } from '../api/shutdown-signal.js'
import type { Progress, Report } from '../metrics/report.js'
import type { Described } from '../plan/spec.js'
import type { Flags } from './flags.js'
import { logger } from './logger.js'

/** Runs a flow for the command line, where everything but data goes to standard error. */
export async function runAndShow(described: Described, flags: Flags): Promise<void> {
  const { param: params, threads, drainTimeout, metrics, quiet, report: reportPath } = flags
  const writeReport = reportPath
    ? await (await import('./report-file.js')).reportWriter(reportPath, described)
    : undefined
  const say = (line: string) => quiet || process.stderr.write(`${line}\n`)
  const terminal = process.stderr.isTTY && !quiet ? await import('./terminal.js') : undefined
  // A bar would garble rows that go to the same screen.
  const printsRows = process.stdout.isTTY && JSON.stringify(described.spec, ['flow', 'to']).includes('"-"')
  const bar = printsRows ? undefined : terminal?.progressBar()

  let announced = false
  function onProgress(progress: Progress) {
    if (progress.metricsUrl && !announced) say(`Metrics are at ${progress.metricsUrl}`)
    announced = true
    bar?.show(progress)
  }

  async function close(report: Report) {
    for (const note of report.notes) say(note)
    if (terminal && report.status !== 'failed') say(terminal.closingTable(report))
    await writeReport?.(report)
  }

  const onLog = quiet ? undefined : logger(described.spec.name)
  const signal = shutdownSignal()
  const running = runFlow(described, { params, threads, drainTimeout, metrics, onProgress, onLog, signal })
  await running.finally(bar?.clear).then(close, async (error) => {
    if (error instanceof RunError) await close(error.report)
    throw error
  })
}

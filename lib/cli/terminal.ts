import { styleText } from 'node:util'
import { onDemand } from '../data/on-demand.js'
import type { JobReport, StepReport } from '../metrics/job-report.js'
import { type Progress, type Report, rowsRead, type StageReport } from '../metrics/report.js'
import { stepTable } from './step-table.js'
import { grouped, table } from './table.js'

const BAR_WIDTH = 24
/** A shorter run is over before a bar could be read. */
const SHOWN_AFTER_SECONDS = 0.3

const logUpdate = onDemand<typeof import('log-update')>('log-update')

const dim = (text: string) => styleText('dim', text, { stream: process.stderr })

export function progressLine({ seconds, stages, bytesRead, totalBytes }: Progress): string {
  const rows = rowsRead({ stages })
  const pace = `${grouped(rows)} rows  ${grouped(rows / seconds)} a second`
  if (!totalBytes) return `${pace}  ${seconds.toFixed(0)} s`
  const share = Math.min(1, bytesRead / totalBytes)
  const bar = '█'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░')
  const left = share > 0 ? `  ${Math.ceil(seconds / share - seconds)} s left` : ''
  return `${bar} ${Math.floor(100 * share)}%  ${pace}${left}`
}

export function progressBar(): { show(progress: Progress): void; clear(): void } {
  let line: ReturnType<ReturnType<typeof logUpdate>['createLogUpdate']> | undefined
  return {
    show(progress) {
      if (progress.seconds < SHOWN_AFTER_SECONDS) return
      // Hiding the cursor would bring signal handlers that cut a drain short.
      line ??= logUpdate().createLogUpdate(process.stderr, { showCursor: true })
      line(progressLine(progress))
    },
    clear: () => line?.clear(),
  }
}

function otherPorts({ rowsOut, dropped }: StageReport): string {
  const ports = Object.entries({ ...dropped, ...rowsOut }).filter(([port, rows]) => port !== 'out' && rows > 0)
  return ports.map(([port, rows]) => `${port}: ${grouped(rows)}${port in dropped ? ' dropped' : ''}`).join(', ')
}

export function closingTable({ stages, seconds, status }: Report): string {
  const rows = stages.map((stage) => [
    stage.id,
    grouped(stage.rowsIn),
    grouped(stage.rowsOut.out),
    `${stage.seconds.toFixed(2)} s`,
    otherPorts(stage),
  ])
  const [heading, ...lines] = table([['stage', 'in', 'out', 'busy', 'other ports'], ...rows], [1, 2, 3]).split('\n')
  const total = `${grouped(rowsRead({ stages }))} rows in ${seconds.toFixed(2)} s`
  const ending = status === 'stopped' ? `Stopped after ${total}, as the output was closed. No file was written.` : total
  return [dim(heading), ...lines, dim(ending)].join('\n')
}

export const stepLine = ({ id, status, seconds }: StepReport): string =>
  status === 'running'
    ? dim(`${id}: started`)
    : `${id}: ${status}${status === 'skipped' ? '' : ` after ${seconds.toFixed(2)} s`}`

export function closingSteps({ name, run, status, seconds, steps = [], queued = [] }: JobReport): string {
  const [heading, ...lines] = stepTable(steps).split('\n')
  const ending = dim(`${name}, run ${run}: ${status} after ${seconds.toFixed(2)} s`)
  return ['', dim(heading), ...lines, ending, ...queued.map(closingSteps)].join('\n')
}

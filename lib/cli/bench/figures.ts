import { type Report, rowsRead, type StageReport } from '../../metrics/report.js'
import { grouped, table } from '../table.js'

export interface Figures {
  runs: number
  /** These are of the median run. */
  seconds: number
  rows: number
  bytes: number
  rowsPerSecond: number
  bytesPerSecond: number
  /** The most that the process held in any run. */
  peakMemoryBytes: number
  /** The id of the stage that was busy for longest. */
  slowestStage: string
  stages: StageReport[]
}

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0)

export function figuresOf(reports: Report[], peakMemoryBytes: number): Figures {
  const { seconds, stages } = reports.toSorted((a, b) => a.seconds - b.seconds)[(reports.length - 1) >> 1]
  const rows = rowsRead({ stages })
  const sources = stages.filter(({ verb }) => verb === 'from')
  const bytes = sum(sources.map((source) => source.bytes ?? 0))
  const [slowest] = stages.toSorted((a, b) => b.seconds - a.seconds)
  const pace = { rowsPerSecond: Math.round(rows / seconds), bytesPerSecond: Math.round(bytes / seconds) }
  return { runs: reports.length, seconds, rows, bytes, ...pace, peakMemoryBytes, slowestStage: slowest.id, stages }
}

export function showFigures(figures: Figures): string {
  const { runs, seconds, rows, bytes, stages } = figures
  const busy = sum(stages.map((stage) => stage.seconds))
  const share = (stage: StageReport) => `${Math.round((100 * stage.seconds) / (busy || 1))}%`
  const lines = stages.map((stage) => [
    stage.id,
    grouped(stage.rowsIn),
    `${stage.seconds.toFixed(3)} s`,
    share(stage),
    stage.rowsPerSecond > 0 ? grouped(stage.rowsPerSecond) : '',
  ])
  const slowest = stages.find(({ id }) => id === figures.slowestStage) as StageReport
  const summary = [
    ['Run', `${grouped(rows)} rows in ${seconds.toFixed(3)} s${runs > 1 ? `, the median of ${grouped(runs)}` : ''}`],
    ['Rows', `${grouped(figures.rowsPerSecond)} a second`],
    ...(bytes > 0 ? [['Bytes', `${(figures.bytesPerSecond / 1e6).toFixed(1)} MB a second`]] : []),
    ['Memory', `${grouped(figures.peakMemoryBytes / 2 ** 20)} MiB at most`],
    ['Slowest stage', `${slowest.id}, with ${share(slowest)} of the work`],
  ]
  return `${table([['stage', 'rows in', 'busy', 'share', 'rows a second'], ...lines], [1, 2, 3, 4])}\n\n${table(summary)}`
}

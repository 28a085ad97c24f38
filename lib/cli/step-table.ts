import { formatValue } from '../data/convert.js'
import type { StepReport } from '../metrics/job-report.js'
import { table } from './table.js'

const WIDEST_VALUE = 40

function shown(value: unknown): string {
  const text = formatValue(value, 'json').replace(/[\s\p{Cc}]+/gu, ' ')
  return text.length > WIDEST_VALUE ? `${text.slice(0, WIDEST_VALUE - 1)}…` : text
}

export const pairs = (values: Record<string, unknown>): string =>
  Object.entries(values)
    .map(([name, value]) => `${name}=${shown(value)}`)
    .join(' ')

export function stepTable(steps: readonly StepReport[]): string {
  const rows = steps.map(({ id, status, resumed, attempts, seconds, outputs }) => [
    id,
    resumed ? `${status} earlier` : status,
    String(attempts),
    `${seconds.toFixed(2)} s`,
    pairs(outputs),
  ])
  return table([['step', 'status', 'attempts', 'took', 'outputs'], ...rows], [2, 3])
}

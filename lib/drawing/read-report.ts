import { readFile, stat } from 'node:fs/promises'
import { Fault, messageOf } from '../component/errors.js'
import type { JobReport } from '../metrics/job-report.js'
import { LARGEST_REPORT } from '../metrics/report.js'
import { FlowError } from '../plan/flow-error.js'

export const wrongReport = (path: string, why: string): FlowError =>
  new FlowError([
    new Fault(`--report ${path}: ${why}`, { hint: 'Name a file that millrace run --report wrote for this job.' }),
  ])

function parsed(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/** Checks as much of a report as a drawing uses. */
export async function readReport(path: string): Promise<JobReport> {
  const { z } = await import('zod')
  const counts = z.record(z.string(), z.number())
  const shape = z.object({
    stages: z.array(z.object({ id: z.string(), rowsOut: counts, dropped: counts.optional() })),
    steps: z.array(z.object({ id: z.string(), status: z.string(), seconds: z.number(), attempts: z.int() })).optional(),
  })
  const text = await stat(path)
    .then(({ size }) => (size > LARGEST_REPORT ? '' : readFile(path, 'utf8')))
    .catch((thrown) => Promise.reject(wrongReport(path, messageOf(thrown))))
  const report = parsed(text)
  const { version } = Object(report)
  if (typeof version === 'number' && version !== 1) throw wrongReport(path, `it has version ${version}, and not 1`)
  if (version !== 1 || !shape.safeParse(report).success) throw wrongReport(path, 'it is not a report')
  return report as JobReport
}

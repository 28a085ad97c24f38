import { dot } from '../../drawing/dot.js'
import { jobChart } from '../../drawing/job-chart.js'
import { mermaid } from '../../drawing/mermaid.js'
import { readReport, wrongReport } from '../../drawing/read-report.js'
import { svg } from '../../drawing/svg/svg.js'
import { readJobFile } from '../../jobs/job-file.js'
import { print } from '../print.js'

const formats = { svg, mermaid, dot }

export interface GraphFlags {
  format: keyof typeof formats
  report?: string
}

export async function drawJob(path: string, { format, report }: GraphFlags): Promise<string> {
  const chart = await jobChart(await readJobFile(path), report === undefined ? undefined : await readReport(report))
  if (report !== undefined && !chart.boxes.some(({ isReported }) => isReported))
    throw wrongReport(report, 'it has none of this job’s stages or steps')
  return formats[format](chart)
}

export const graphCommand = async (path: string, flags: GraphFlags): Promise<void> => print(await drawJob(path, flags))

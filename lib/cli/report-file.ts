import { constants } from 'node:fs'
import { access, mkdir, readFile, stat, writeFile } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import { Fault, messageOf } from '../component/errors.js'
import type { DescribedJob } from '../jobs/spec.js'
import { LARGEST_REPORT, type Report } from '../metrics/report.js'
import { FlowError } from '../plan/flow-error.js'

/** Whether a file holds something other than an earlier report. */
async function holdsData(path: string, size: number): Promise<boolean> {
  return size > LARGEST_REPORT || (size > 0 && !/^\{.*"stages"/s.test(await readFile(path, 'utf8')))
}

function isOutput(path: string, { spec, file }: DescribedJob): boolean {
  const ends = [spec, spec.steps]
    .flat()
    .map(Object)
    .flatMap(({ flow, errors }) => [flow, { to: errors }, errors].flat())
  const targets = ends.map((stage) => Object(stage).to)
  return targets.some((to) => typeof to === 'string' && resolve(file?.directory ?? '', to) === resolve(path))
}

/** Gives the function that writes the report. A path that would fail after the run, or cost data, is refused now. */
export async function reportWriter(path: string, described: DescribedJob): Promise<(report: Report) => Promise<void>> {
  try {
    const old = await stat(path).catch(() => undefined)
    if (old?.isDirectory()) throw new Error('it is a folder')
    if (isOutput(path, described)) throw new Error('the flow writes it too')
    const isData = old?.isFile() && !path.startsWith('/dev/') && (await holdsData(path, old.size))
    if (isData) throw new Error('it is there already, and is not a report')
    if (!old) await mkdir(dirname(path), { recursive: true })
    await access(old ? path : dirname(path), constants.W_OK)
  } catch (cause) {
    throw new FlowError([new Fault(`--report ${path}: ${messageOf(cause)}`, { hint: 'Name another file.', cause })])
  }
  // An output may be an integer that JSON.parse would round, so it is written as text.
  const exact = (_: string, value: unknown) => (typeof value === 'bigint' ? String(value) : value)
  return (report) => writeFile(path, `${JSON.stringify(report, exact, 2)}\n`)
}

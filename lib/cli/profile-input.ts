import { existsSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import type { Command } from 'commander'
import { runFlow } from '../api/run-flow.js'
import { shutdownSignal } from '../api/shutdown-signal.js'
import { Fault } from '../component/errors.js'
import type { Profile } from '../data/profile.js'
import { FlowError } from '../plan/flow-error.js'
import { type Flags, sourceOptionsOf } from './flags.js'
import { profileTable } from './profile-table.js'
import { reportWriter } from './report-file.js'
import { progressBar } from './terminal.js'

interface ProfileFlags extends Flags {
  json?: boolean
  layout?: string
}

/** A column that its type would fail on is text, so that the layout reads every row of the file it was made from. */
async function layoutOf({ columns }: Profile): Promise<string> {
  const order = columns.find(({ dateOrder, misfitCount }) => dateOrder && misfitCount === 0)?.dateOrder
  const fields = columns.map(({ name, type, decimal, dateOrder = order, misfitCount }) =>
    misfitCount === 0 && dateOrder === order ? { name, type, decimal } : { name, type: 'text' },
  )
  return (await import('yaml')).stringify({ input: order && { dateOrder: order }, fields })
}

/** It could be a layout that someone has edited, or the input itself. */
function refuseToReplace(path: string): void {
  if (!existsSync(path)) return
  throw new FlowError([
    new Fault(`--layout ${path}: it is there already`, { hint: 'Name another file, or remove it.' }),
  ])
}

export async function profileInput(input: string, flags: ProfileFlags, command: Command): Promise<void> {
  const { param: params, errors, threads, metrics, quiet } = flags
  // The flow has no name, so it joins no group.
  const ending = input.startsWith('kafka:') ? { stop: 'end' } : {}
  const source = { id: 'input', from: input, ...ending, ...sourceOptionsOf(command) }
  const described = { spec: { flow: [source, { id: 'profile', profile: '*' }, { to: 'discard' }], errors } }

  if (flags.layout) refuseToReplace(flags.layout)
  const writeReport = flags.report ? await reportWriter(flags.report, described) : undefined
  const bar = process.stderr.isTTY && !quiet ? progressBar() : undefined
  const running = runFlow(described, { params, threads, metrics, onProgress: bar?.show, signal: shutdownSignal() })
  const report = await running.finally(bar?.clear)
  await writeReport?.(report)
  if (!quiet) for (const note of report.notes) process.stderr.write(`${note}\n`)

  const profile = report.stages.find(({ id }) => id === 'profile')?.profile as Profile
  if (flags.layout) await writeFile(flags.layout, await layoutOf(profile), { flag: 'wx' })
  const width = process.stdout.isTTY ? process.stdout.columns : undefined
  console.log(flags.json ? JSON.stringify(profile, null, 2) : profileTable(profile, width))
}

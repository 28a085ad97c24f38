import type { Command } from 'commander'
import { runFlow } from '../api/run-flow.js'
import { shutdownSignal } from '../api/shutdown-signal.js'
import type { Profile } from '../data/profile.js'
import { type Flags, sourceOptionsOf } from './flags.js'
import { layoutWriter } from './profile-layout.js'
import { profileTable } from './profile-table.js'
import { reportWriter } from './report-file.js'
import { progressBar } from './terminal.js'

interface ProfileFlags extends Flags {
  json?: boolean
  layout?: string
}

export async function profileInput(input: string, flags: ProfileFlags, command: Command): Promise<void> {
  const { param: params, errors, threads, metrics, quiet } = flags
  // The flow has no name, so it joins no group.
  const ending = input.startsWith('kafka:') ? { stop: 'end' } : {}
  const source = { id: 'input', from: input, ...ending, ...sourceOptionsOf(command) }
  const described = { spec: { flow: [source, { id: 'profile', profile: '*' }, { to: 'discard' }], errors } }

  const writeLayout = flags.layout ? layoutWriter(flags.layout, sourceOptionsOf(command)) : undefined
  const writeReport = flags.report ? await reportWriter(flags.report, described) : undefined
  const bar = process.stderr.isTTY && !quiet ? progressBar() : undefined
  const running = runFlow(described, { params, threads, metrics, onProgress: bar?.show, signal: shutdownSignal() })
  const report = await running.finally(bar?.clear)
  await writeReport?.(report)
  if (!quiet) for (const note of report.notes) process.stderr.write(`${note}\n`)

  const profile = report.stages.find(({ id }) => id === 'profile')?.profile as Profile
  await writeLayout?.(profile)
  const width = process.stdout.isTTY ? process.stdout.columns : undefined
  console.log(flags.json ? JSON.stringify(profile, null, 2) : profileTable(profile, width))
}

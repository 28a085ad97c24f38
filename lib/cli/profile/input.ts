import type { Command } from 'commander'
import { runFlow } from '../../api/run-flow.js'
import { shutdownSignal } from '../../api/shutdown-signal.js'
import type { Host } from '../../component/host.js'
import type { Source } from '../../component/source.js'
import type { Profile } from '../../data/profile.js'
import { makePlan } from '../../plan/plan.js'
import type { Described } from '../../plan/spec.js'
import { type Flags, sourceOptionsOf } from '../flags.js'
import { reportWriter } from '../report-file.js'
import { progressBar } from '../terminal.js'
import { layoutWriter } from './layout.js'
import { profileTable } from './table.js'

interface ProfileFlags extends Flags {
  json?: boolean
  layout?: string
}

/** A topic is read to its present end and with no group, even one that its location names, whose offsets would move. */
async function topicStandIns(job: Described, params: Flags['param']): Promise<Source[]> {
  // The run reports any fault in the plan.
  const plan = await makePlan(job, { params }).catch(() => undefined)
  const source = plan?.stages.find((stage) => stage.kind === 'source')?.definition
  if (source?.carries !== 'records') return []
  const open = (options: Record<string, unknown>, host: Host) => source.open(options, { ...host, rehearsal: true })
  return [{ ...source, open } as Source]
}

export async function profileInput(input: string, flags: ProfileFlags, command: Command): Promise<void> {
  const { param: params, errors, threads, metrics, quiet } = flags
  const source = { id: 'input', from: input, ...sourceOptionsOf(command) }
  const spec = { flow: [source, { id: 'profile', profile: '*' }, { to: 'discard' }], errors }
  const described = { spec, use: await topicStandIns({ spec }, params) }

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

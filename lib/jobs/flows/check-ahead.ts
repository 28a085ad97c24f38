import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { checkFlow } from '../../api/run-flow.js'
import type { Fault } from '../../component/errors.js'
import { Faults, faultsIn } from '../../plan/flow-error.js'
import { type Outlined, outline } from '../../plan/outline.js'
import { Parts } from '../../plan/parts.js'
import { makePlan } from '../../plan/plan.js'
import type { Stage } from '../../plan/stage.js'
import { isCertain } from '../faults.js'
import { type Checking, putOff } from '../step-kind.js'
import type { StepsFlow } from './describe.js'
import { isOnTable } from './stages.js'

/** Below a source that cannot be opened, binding takes any column, and so still finds the other faults. */
const NOWHERE = '/nonexistent/millrace.csv'

/** The names by which an earlier step would speak of what a stage reads or adds to. */
function namesUsedBy(stage: Stage): string[] {
  const { [stage.verb]: main, table, query } = stage.options
  if (typeof table === 'string') return [table.replace(/^.*\./, '')]
  if (typeof query === 'string') {
    return Array.from(query.matchAll(/\b(?:from|join)\s+(?:\S+?\.)?["`[]?([\p{L}\p{N}_]+)/giu), ([, name]) => name)
  }
  const isLocation = stage.kind === 'source' || (stage.kind === 'operator' && /^\S+\.\w+$/.test(String(main)))
  return isLocation && typeof main === 'string' ? [main] : []
}

/** A look at the start of a stream or a pipe would take those rows from the run. */
function isReadOnce({ kind, options: { from } }: Stage, directory: string): boolean {
  if (kind !== 'source' || Array.isArray(from) || from instanceof Uint8Array) return false
  if (typeof from !== 'string' || from === '-' || from.startsWith('/dev/')) return true
  try {
    return statSync(resolve(directory, from)).isFIFO()
  } catch {
    return false
  }
}

/** Checks a flow that other steps come before, and leaves for its start only what depends on them. */
export async function checkAhead({ described, params }: StepsFlow, checking: Checking): Promise<void> {
  const { signal, flowOptions, job } = checking
  const awaitsOutputs = (id: string | undefined) =>
    outline(described.spec, new Parts(described.use).names('operator')).some(
      (stage: Outlined) => stage.id === id && checking.awaitsOutputs(stage.options),
    )
  const isEarly = (fault: Fault) => !isCertain(fault) && fault.details.stage && awaitsOutputs(fault.details.stage)

  const plan = await makePlan(described, { ...flowOptions, params }).catch((thrown) =>
    Faults.throwAny(faultsIn(thrown).filter((fault) => !isEarly(fault))),
  )
  if (!plan) return

  async function check(unsettled: readonly Stage[]): Promise<readonly Fault[]> {
    const ends = unsettled.filter(({ verb }) => ['from', 'lookup', 'to'].includes(verb))
    const standIns = ends.map(({ id, kind }) => [id, kind === 'sink' ? 'discard' : NOWHERE])
    const replace = ends.length > 0 ? { ...flowOptions.replace, ...Object.fromEntries(standIns) } : flowOptions.replace
    try {
      const notes = await checkFlow(described, { ...flowOptions, params, replace, signal })
      for (const note of notes) checking.note(note)
      return []
    } catch (thrown) {
      const isOwn = ({ details }: Fault) => !details.expression && unsettled.some(({ id }) => id === details.stage)
      return faultsIn(thrown).filter((fault) => !isOwn(fault))
    }
  }

  const unknown = plan.stages.filter((stage) => isReadOnce(stage, job.directory) || awaitsOutputs(stage.id))
  const changing = plan.stages.filter((stage) => namesUsedBy(stage).some(checking.mayChange))
  const faults = await check([...unknown, ...changing])
  const isPutOff = (fault: Fault) => {
    const stage = plan.stages.find(({ id }) => id === fault.details.stage)
    if (!stage || !fault.details.absent) return false
    return checking.mayAppear(isOnTable(stage) ? 'table' : 'file', String(stage.options[stage.verb]))
  }
  for (const fault of faults.filter(isPutOff)) checking.note(putOff(fault))
  Faults.throwAny(faults.filter((fault) => !isPutOff(fault)))
}

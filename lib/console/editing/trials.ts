import { faultsIn } from '../../plan/flow-error.js'
import type { StageSpec } from '../../plan/spec.js'
import type { Trial } from '../protocol.js'
import type { Sample } from '../sample.js'
import type { Secrets } from '../secrets.js'
import { type Context, TRIED, tryOn } from '../trial.js'
import { shownFaults } from './shown-faults.js'

/** The column that a tried value goes into. */
const RESULT = '(value)'

/** A sample, and what is needed to try a stage on it. */
export interface Bench {
  sample: Sample
  flow: Context
  secrets: Secrets
}

async function trialOf({ sample, flow, secrets }: Bench, stage: StageSpec, ports: string[]): Promise<Trial> {
  try {
    const { samples, counts } = await tryOn(sample, stage, ports, flow)
    const outcome = (port: string) => ({
      port,
      count: counts.rowsOut.get(port) ?? 0,
      table: (samples.at({ stage: TRIED, port }) as Sample).table(secrets.inData),
    })
    return {
      faults: [],
      ports: [...ports, 'error'].map(outcome),
      ruleFailures: [...(counts.own.get('rule_failures') ?? [])],
    }
  } catch (thrown) {
    // The paths are of use from below the verb.
    const faults = shownFaults(faultsIn(thrown), secrets).map((fault) => ({ ...fault, path: fault.path.slice(1) }))
    return { faults, ports: [] }
  }
}

export const tryCondition = (bench: Bench, filter: string): Promise<Trial> =>
  trialOf(bench, { filter }, ['out', 'reject'])

/** The value comes first in its row. */
export async function tryValue(bench: Bench, text: string): Promise<Trial> {
  const trial = await trialOf(bench, { derive: { [RESULT]: text } }, ['out'])
  const { columns = [], rows = [] } = trial.ports[0]?.table ?? {}
  if (columns.at(-1)?.name === RESULT) for (const list of [columns, ...rows] as unknown[][]) list.unshift(list.pop())
  return trial
}

export function tryRules(
  bench: Bench,
  { id: _id, input: _input, ...written }: StageSpec,
  set: unknown,
): Promise<Trial> {
  return trialOf(bench, { ...written, rules: set ?? written.rules }, ['out', 'reject', 'details'])
}

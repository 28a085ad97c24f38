import { Fault } from '../component/errors.js'
import type { Host } from '../component/host.js'
import { MOST_THROWS_IN_A_ROW, tooManyThrows } from '../component/row-calls.js'
import type { UserFunction } from '../expression/scope.js'
import { bind } from '../plan/bind.js'
import { Faults } from '../plan/flow-error.js'
import { Inquiry, type Knowledge, nothingLearnt, type Presumption } from '../plan/knowledge.js'
import type { Plan } from '../plan/plan.js'
import type { Setting } from '../plan/setting.js'
import { outsideTheTransaction, unfitForExactlyOnce } from './exactly-once.js'
import type { Executor } from './executor.js'
import { OpenSource } from './open-source.js'
import { settlePresumptions } from './presumptions.js'
import type { Nodes } from './segment.js'
import { Survey } from './survey.js'

/** A flow that is ready to run. No output has been touched. */
export interface Bound {
  nodes: Nodes
  setting: Setting
  /** Those that only the run can settle. */
  presumptions: readonly Presumption[]
}

export interface BindingContext {
  hostFor(stage: string | undefined): Host
  executor: Executor
  /** Ends the reading of sources. */
  stopReading: AbortSignal
  /** Gets each source as it is opened. The caller closes them. */
  sources: OpenSource[]
}

/** A function that always throws is broken, and must not turn a whole input into error rows. */
function guarded(userFunction: UserFunction): UserFunction {
  let throwsInARow = 0
  const call: UserFunction['call'] = (...values) => {
    try {
      const result = userFunction.call(...values)
      throwsInARow = 0
      return result
    } catch (thrown) {
      throw ++throwsInARow < MOST_THROWS_IN_A_ROW ? thrown : tooManyThrows(thrown)
    }
  }
  return { ...userFunction, call }
}

/** Opens the sources, learns what binding asks about them, and throws every fault that needs no rows. */
export async function bindFlow(
  plan: Plan,
  { hostFor, executor, stopReading, sources }: BindingContext,
): Promise<Bound> {
  Faults.throwAny(plan.delivery === 'exactly-once' ? unfitForExactlyOnce(plan) : [])
  const faults: Fault[] = []
  const attempt = (stage: string, work: () => Promise<unknown>) =>
    work().catch((thrown) => void faults.push(Fault.of(thrown, stage)))

  const knowledge = new Map<string, Knowledge>()
  const shared = new Map<string, unknown>()
  for (const stage of plan.stages) {
    await attempt(stage.id, async () => {
      const host = hostFor(stage.id)
      if (stage.kind === 'sink' && faults.length > 0) return
      if (stage.kind !== 'source') return shared.set(stage.id, await stage.definition.prepare?.(stage.options, host))
      const source = await OpenSource.open(stage, host, executor.buffers, stopReading)
      sources.push(source)
      const { schema, hidden, open, endless = false, resumes = false, rereadable = false } = source.feed
      knowledge.set(stage.id, { schema, hidden, open, endless, resumes, rereadable, ...nothingLearnt() })
      if (stage.format?.module) executor.pool.expect(source.feed.size ?? 0)
    })
  }
  if (plan.delivery === 'exactly-once') faults.push(...outsideTheTransaction(plan, hostFor(undefined)))
  faults.push(...(await clashingTargets(plan, sources, hostFor)))

  const globs = new Set(sources.filter(({ identities }) => identities.length > 1).map(({ stage }) => stage.id))
  const facts = { params: plan.params, knowledge, startedAt: Date.now(), functions: plan.functions.map(guarded) }
  for (;;) {
    const setting = { ...facts, inquiry: new Inquiry() }
    const { nodes, faults: found } = bind(plan, { shared, globs }, setting)
    if (setting.inquiry.questions.size === 0) {
      Faults.throwAny([...faults, ...found])
      return { nodes, setting, presumptions: await settlePresumptions(setting, sources) }
    }
    for (const [id, questions] of setting.inquiry.questions) {
      const source = sources.find(({ stage }) => stage.id === id) as OpenSource
      const survey = new Survey(source, knowledge.get(id) as Knowledge, executor, hostFor(id).signal)
      await survey.answer(questions).catch((thrown) => {
        throw new Faults([...faults, Fault.of(thrown, id)])
      })
    }
  }
}

async function clashingTargets(
  plan: Plan,
  sources: OpenSource[],
  hostFor: BindingContext['hostFor'],
): Promise<Fault[]> {
  const faults: Fault[] = []
  const users = new Map(
    sources.flatMap(({ identities, stage }) => identities.map((each) => [each, `read by "${stage.id}"`])),
  )
  for (const stage of plan.stages) {
    try {
      const identity =
        stage.kind === 'sink' ? await stage.definition.identify?.(stage.options, hostFor(stage.id)) : undefined
      if (identity === undefined) continue
      const hint = 'Give each output a place of its own, apart from the inputs.'
      if (users.has(identity)) throw new Fault(`${stage.options.to} is also ${users.get(identity)}`, { hint })
      users.set(identity, `written by "${stage.id}"`)
    } catch (thrown) {
      faults.push(Fault.of(thrown, stage.id))
    }
  }
  return faults
}

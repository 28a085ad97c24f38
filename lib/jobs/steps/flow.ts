import { basename } from 'node:path'
import { Flow } from '../../api/flow.js'
import { RunError, runFlow } from '../../api/run-flow.js'
import type { JobLink } from '../../component/job-link.js'
import { type DatabaseOptions, dialectOf } from '../../component/table.js'
import { allText } from '../../data/texts.js'
import { progressOf, type StageReport } from '../../metrics/report.js'
import { isErrorsSink } from '../../plan/outline.js'
import { makePlan, type Plan } from '../../plan/plan.js'
import type { Stage } from '../../plan/stage.js'
import { flowOptions } from '../../plan/stage-options.js'
import { openDatabase } from '../../runtime/databases.js'
import type { Run } from '../../runtime/run.js'
import { checkAhead } from '../flows/check-ahead.js'
import { type Context, flowOfStep, stagesOf } from '../flows/describe.js'
import { type Outputs, outputsOf } from '../outputs.js'
import { defineStepKind } from '../step-kind.js'

const isOnTable = ({ verb, options }: Stage) => dialectOf(options[verb]) !== undefined
const isWriter = (stage: Stage) => stage.kind === 'sink' || stage.verb === 'scd'
const isConnector = (stage: Stage, name: string) => stage.kind !== 'operator' && stage.definition.name === name
const isFile = (stage: Stage) => isConnector(stage, 'file') && !String(stage.options.to).startsWith('/dev/')
const isTopicSource = (stage: Stage) => stage.kind === 'source' && isConnector(stage, 'kafka')

const readsAsGroup = ({ stages, name }: Plan) =>
  stages.some((stage) => isTopicSource(stage) && (stage.options.group ?? name))

/** The sinks that a database's commit does not cover. */
const otherSinks = ({ stages }: Plan) =>
  stages.filter((stage) => stage.kind === 'sink' && !isOnTable(stage) && !isConnector(stage, 'discard'))

function countsOf(plan: Plan, reports: readonly StageReport[]): Outputs {
  const total = (stages: readonly Stage[], count: (report: StageReport) => number | undefined) =>
    reports.reduce((sum, each) => sum + (stages.some(({ id }) => id === each.id) ? (count(each) ?? 0) : 0), 0)
  const sources = plan.stages.filter(({ kind }) => kind === 'source')
  const writers = plan.stages.filter((stage) => isWriter(stage) && !isErrorsSink(stage))
  const last = writers.some(({ kind }) => kind === 'sink') ? writers.filter(({ kind }) => kind === 'sink') : writers
  return outputsOf({
    rows: total(last, ({ rowsOut }) => rowsOut.out),
    read: total(sources, ({ rowsIn }) => rowsIn),
    errors: total(plan.stages, ({ rowsOut }) => rowsOut.error),
  })
}

function planOf(context: Context): Promise<Plan> {
  const { described, params } = flowOfStep(context)
  return makePlan(described, { params })
}

/** Whether it reads a topic as a member of a group, whose copies share the work. */
export async function isConsumer(context: Context): Promise<boolean> {
  if (!/kafka:|\$\{/.test(allText([stagesOf(context.step).map(({ from }) => from), context.job.spec.connections])))
    return false
  const plan = await planOf(context).catch(() => undefined)
  return plan !== undefined && readsAsGroup(plan)
}

export const flow = defineStepKind({
  summary: 'Runs a flow.',
  options(z) {
    const { flow: stages, errors, delivery } = flowOptions(z).shape
    const built = z.custom<Flow>((value) => value instanceof Flow)
    return z.strictObject({
      flow: z.union([stages, built], 'expected a list of stages').describe('Its stages.'),
      errors: errors.describe("Where its error rows go. The default is the job's."),
      delivery: delivery.describe("The default is the job's."),
    })
  },
  unfilled: ['flow', 'errors'],
  outputs: ['rows', 'read', 'errors'],
  writes: (step) => [step.options.errors, stagesOf(step).map(({ to, scd, table }) => (to ?? scd) && (table ?? to))],
  words(stages) {
    const { table, to } = stagesOf({ options: { flow: stages } }).findLast((stage) => stage.to ?? stage.scd) ?? {}
    const name = table ?? to
    return typeof name === 'string' ? basename(name.replace(/^.*@|[?#].*$/g, '')) : ''
  },

  check: (_, checking) => checkAhead(flowOfStep(checking), checking),

  async databases(_, context) {
    const { stages } = await planOf(context)
    const open = ({ verb, options }: Stage) =>
      openDatabase(options[verb] as string, options as DatabaseOptions, { ...context.job, signal: context.signal })
    return Promise.all(stages.filter((stage) => isWriter(stage) && isOnTable(stage)).map(open))
  },

  async run(_, attempt) {
    const { described, params } = flowOfStep(attempt)
    const stop = new AbortController()
    let run!: Run
    const hasSource = (test: (stage: Stage) => unknown) =>
      run.plan.stages.some((each) => each.kind === 'source' && test(each))
    const isEndless = () => hasSource((stage) => isTopicSource(stage) && !stage.options.stop)
    const link: JobLink = {
      mark: attempt.mark,
      async committing([database, another]) {
        // A consumer commits many times, and its group keeps its place.
        if (readsAsGroup(run.plan)) return
        // Files that are added to have their rows by now. Others are renamed only after the databases commit.
        const isAppending = hasSource(({ options }) => options.incremental)
        const isLast = otherSinks(run.plan).every((sink) => isAppending || !isFile(sink))
        if (!database || another || !isLast) return attempt.writing()
        await attempt.committing(database, countsOf(run.plan, progressOf(run).stages))
      },
    }
    // An endless flow would keep a failed job from ever ending.
    const drain = () => run && isEndless() && stop.abort()
    attempt.jobFailed.addEventListener('abort', drain)
    const signal = AbortSignal.any([attempt.signal, stop.signal])
    const watch = (started: Run) => {
      run = started
      attempt.flowOptions.watch?.(started)
    }
    const noteEarlyWrites = () => {
      const live = run ? otherSinks(run.plan).filter((sink) => !isFile(sink)) : []
      const hasTaken = (stage: Stage) => run.counters.of(stage.id).rowsIn > 0
      const isUsedUp = ({ options: { from } }: Stage) =>
        from === '-' || !(typeof from === 'string' || Array.isArray(from))
      if (live.some(hasTaken) || (run && hasSource(isUsedUp))) attempt.writing()
    }
    try {
      const report = await runFlow({ ...described, job: link }, { ...attempt.flowOptions, params, signal, watch })
      attempt.reported(report)
      if (report.status === 'stopped' || (signal.aborted && isEndless())) attempt.stopped()
      return countsOf(run.plan, report.stages)
    } catch (thrown) {
      if (thrown instanceof RunError) attempt.reported(thrown.report)
      noteEarlyWrites()
      throw thrown
    } finally {
      attempt.jobFailed.removeEventListener('abort', drain)
    }
  },
})

import { basename } from 'node:path'
import { Flow } from '../../api/flow.js'
import { RunError, runFlow } from '../../api/run-flow.js'
import type { JobLink } from '../../component/job-link.js'
import { whenAborted } from '../../component/waiting.js'
import { flowOptions } from '../../plan/stage-options.js'
import type { Run } from '../../runtime/run.js'
import { checkAhead } from '../flows/check-ahead.js'
import { leaveReceipts, replacementsOf, tableWriters } from '../flows/commits.js'
import { flowOfStep, stagesOf } from '../flows/describe.js'
import { countsOf, isEndless, isFileSink, otherSinks, readsStream } from '../flows/stages.js'
import { defineStepKind } from '../step-kind.js'

/** Whether a run that has failed has taken rows or given some out, which no abort brings back. */
const hasLeftTraces = ({ plan, counters }: Run): boolean =>
  readsStream(plan) || otherSinks(plan).some((sink) => !isFileSink(sink) && counters.of(sink.id).rowsIn > 0)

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

  databases: async (_, context) => (await tableWriters(context)).map(({ database }) => database),

  async run(_, attempt) {
    const { described, params } = flowOfStep(attempt)
    const replace = await replacementsOf(attempt)
    const draining = new AbortController()
    const signal = AbortSignal.any([attempt.signal, draining.signal])
    let run!: Run
    // An endless flow would keep a failed job from ever ending.
    const drainIfFailed = () => attempt.jobFailed.aborted && run && isEndless(run.plan) && draining.abort()
    const stopListening = whenAborted(attempt.jobFailed, drainIfFailed)
    function watch(started: Run): void {
      run = started
      drainIfFailed()
      attempt.flowOptions.watch?.(started)
    }
    const link: JobLink = { mark: attempt.mark, committing: (databases) => leaveReceipts(databases, run, attempt) }
    try {
      const options = { ...attempt.flowOptions, params, replace, signal, watch }
      const report = await runFlow({ ...described, job: link }, options)
      attempt.reported(report)
      if (report.status === 'stopped' || (signal.aborted && isEndless(run.plan))) attempt.stopped()
      return countsOf(run.plan, report.stages)
    } catch (thrown) {
      if (thrown instanceof RunError) attempt.reported(thrown.report)
      if (run && hasLeftTraces(run)) attempt.writing()
      throw thrown
    } finally {
      stopListening()
    }
  },
})

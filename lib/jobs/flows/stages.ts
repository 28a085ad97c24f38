// What a job needs to know of the stages of a flow.

import { dialectOf } from '../../component/table.js'
import type { StageReport } from '../../metrics/report.js'
import { isErrorsSink } from '../../plan/outline.js'
import type { Plan } from '../../plan/plan.js'
import { countsAsSink, type Stage } from '../../plan/stage.js'
import { type Outputs, outputsOf } from '../outputs.js'

const isConnector = (stage: Stage, name: string) => stage.kind !== 'operator' && stage.definition.name === name
const sourcesOf = ({ stages }: Plan) => stages.filter(({ kind }) => kind === 'source')
const topicSourcesOf = ({ stages }: Plan) =>
  stages.filter((stage) => stage.kind === 'source' && stage.definition.carries === 'records')

export const isOnTable = ({ verb, options }: Stage): boolean => dialectOf(options[verb]) !== undefined
export const isFileSink = (stage: Stage): boolean =>
  isConnector(stage, 'file') && !String(stage.options.to).startsWith('/dev/')

export const readsAsGroup = (plan: Plan): boolean =>
  topicSourcesOf(plan).some(({ options }) => options.group ?? plan.name)
export const isEndless = (plan: Plan): boolean => topicSourcesOf(plan).some(({ options }) => !options.stop)
export const isIncremental = (plan: Plan): boolean => sourcesOf(plan).some(({ options }) => options.incremental)

/** Whether a second attempt would find some source used up. */
export const readsStream = (plan: Plan): boolean =>
  sourcesOf(plan).some(({ options: { from } }) => from === '-' || !(typeof from === 'string' || Array.isArray(from)))

/** The sinks that a database's commit does not cover. */
export const otherSinks = ({ stages }: Plan): Stage[] =>
  stages.filter((stage) => stage.kind === 'sink' && !isOnTable(stage) && !isConnector(stage, 'discard'))

export function countsOf(plan: Plan, reports: readonly StageReport[]): Outputs {
  const total = (stages: readonly Stage[], count: (report: StageReport) => number | undefined) =>
    reports.reduce((sum, each) => sum + (stages.some(({ id }) => id === each.id) ? (count(each) ?? 0) : 0), 0)
  const writers = plan.stages.filter((stage) => countsAsSink(stage) && !isErrorsSink(stage))
  const sinks = writers.filter(({ kind }) => kind === 'sink')
  return outputsOf({
    rows: total(sinks.length > 0 ? sinks : writers, ({ rowsOut }) => rowsOut.out),
    read: total(sourcesOf(plan), ({ rowsIn }) => rowsIn),
    errors: total(plan.stages, ({ rowsOut }) => rowsOut.error),
  })
}

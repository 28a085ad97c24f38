import { isLone, placed } from '../jobs/faults.js'
import type { Step } from '../jobs/graph.js'
import { graphOf } from '../jobs/job-plan.js'
import { type DescribedJob, flowParts } from '../jobs/spec.js'
import { stepKinds } from '../jobs/step-kinds.js'
import type { JobReport, StepReport } from '../metrics/job-report.js'
import { withoutCredentials } from '../plan/draw.js'
import { FlowError, faultsIn } from '../plan/flow-error.js'
import type { FlowSpec } from '../plan/spec.js'
import { flowOptions } from '../plan/stage-options.js'
import { validate } from '../plan/validate.js'
import type { Box, Chart } from './chart.js'
import { flowChart } from './flow-chart.js'

/** A password in SQL is in quotes, or in a comment. */
function sqlOpening(sql: string): string {
  const [opening] = sql.replace(/^(\s|--.*|\/\*[\s\S]*?\*\/)+/, '').split(/['"$]|--|\/\*/, 1)
  return sql.endsWith(opening) ? opening.trim() : `${opening.trim()} …`
}

function detailOf({ kind, options }: Step): string {
  const main = options[kind]
  if (kind === 'flow') return ''
  if (kind === 'sql') return sqlOpening(String(main))
  return kind !== 'command' && typeof main === 'string' ? withoutCredentials(main) : stepKinds[kind].words(main)
}

function outcomeText({ status, seconds, attempts }: StepReport): string {
  if (status === 'waiting') return 'not started'
  if (attempts === 0) return status
  return `${status} in ${seconds.toFixed(2)} s${attempts > 1 ? `, ${attempts} attempts` : ''}`
}

/** It needs no parameter, and opens nothing. */
export async function jobChart(job: DescribedJob, report?: JobReport): Promise<Chart> {
  const { steps, z } = await graphOf(job)
  const { name, params, connections, errors } = job.spec

  async function flowOf(step: Step): Promise<Chart> {
    const spec = { name, params, connections, errors: step.options.errors ?? errors, flow: step.options.flow }
    const reported = report?.stages.filter((stage) => stage.step === (isLone(step) ? undefined : step.id))
    try {
      validate(flowOptions(z), spec)
      return await flowChart({ spec: spec as FlowSpec, use: flowParts(job), file: job.file }, reported ?? [])
    } catch (thrown) {
      throw new FlowError(faultsIn(thrown).map((fault) => placed(job, fault, step)))
    }
  }

  if (isLone(steps[0])) return flowOf(steps[0])
  const boxes: Box[] = []
  for (const step of steps) {
    const { id, kind, label, when, position } = step
    const outcome = report?.steps?.find((each) => each.id === id)
    boxes.push({
      kind: 'step',
      verb: kind,
      name: label ?? (job.spec.steps?.[boxes.length].id === undefined ? undefined : id),
      detail: detailOf(step),
      notes: [when && `when ${when}`, outcome && outcomeText(outcome)].filter((note) => note !== undefined),
      position,
      isReported: outcome !== undefined,
      inside: kind === 'flow' ? await flowOf(step) : undefined,
    })
  }
  const placeOf = (id: string) => steps.findIndex((step) => step.id === id)
  const lines = steps.flatMap(({ needs }, to) =>
    needs.map((id) => ({ from: placeOf(id), to, words: [], dashed: false })),
  )
  return { name, boxes, lines }
}

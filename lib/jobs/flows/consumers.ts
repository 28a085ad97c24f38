import { allText } from '../../data/texts.js'
import type { Plan } from '../../plan/plan.js'
import type { Step } from '../graph.js'
import type { JobPlan } from '../job-plan.js'
import { paramsOf } from '../step-setup.js'
import { planOfStep, stagesOf } from './describe.js'
import { isEndless, readsAsGroup } from './stages.js'

/** The plan of a step that reads a topic as a member of a group. */
async function consumerIn(job: JobPlan, step: Step): Promise<Plan | undefined> {
  const locations = allText([stagesOf(step).map(({ from }) => from), job.spec.connections])
  if (step.kind !== 'flow' || !/kafka:|\$\{/.test(locations)) return undefined
  const plan = await planOfStep({ job, step, params: paramsOf(job, step, () => undefined) }).catch(() => undefined)
  return plan && readsAsGroup(plan) ? plan : undefined
}

/** Whether copies of a job share its work. One that reads a topic to its end, as one step among others, is a batch. */
export async function isConsumer(job: JobPlan): Promise<boolean> {
  const plans = await Promise.all(job.steps.map((step) => consumerIn(job, step)))
  return plans.every(Boolean) || plans.some((plan) => plan && isEndless(plan))
}

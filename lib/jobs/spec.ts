import { Flow } from '../api/flow.js'
import type { FlowOptions } from '../api/options.js'
import type { Duration } from '../component/options.js'
import { plainOptions } from '../plan/file-form.js'
import { withoutSecrets } from '../plan/secrets.js'
import type { ConnectionSpec, Described, FlowSpec, StageSpec } from '../plan/spec.js'
import type { Task, TaskFunction } from './task.js'

type Values = Record<string, unknown>
type Argument = string | number | bigint | boolean

export interface StepOptions {
  /** Names the step in `needs`, outputs, history and metrics. */
  id?: string
  label?: string
  position?: { x: number; y: number }
  /** The steps that must end first. The default is the step above. */
  needs?: string | readonly string[]
  /** False lets the next step start at once. */
  wait?: boolean
  /** A condition on parameters and outputs. The step is skipped unless it is true. */
  when?: string | boolean
  retry?: number | { times: number; delay?: Duration; maxDelay?: Duration }
  /** For each attempt. */
  timeout?: Duration
  /** Files and tables that it makes or reshapes without naming them. */
  makes?: string | readonly string[]
}

interface ProgramOptions {
  env?: Record<string, Argument>
  directory?: string
}

interface OnConnection {
  connection: ConnectionSpec
  transaction?: boolean
}

export type StepSpec = StepOptions &
  (
    | ({ flow: Flow | readonly StageSpec[] } & Pick<FlowOptions, 'errors' | 'delivery'>)
    | ({ sql: string; params?: Values } & OnConnection)
    | ({ procedure: string; params?: Values | readonly unknown[]; keep?: string | readonly string[] } & OnConnection)
    | ({ command: readonly Argument[] } & ProgramOptions)
    | ({
        script: string
        input?: string | { from: string; [option: string]: unknown }
        args?: readonly Argument[]
        interpreter?: readonly string[]
      } & ProgramOptions)
    | { task: string | Task | TaskFunction; settings?: Values; connection?: ConnectionSpec }
    | { queue: string; params?: Values; max?: number }
  )

export type TaskSpec =
  | string
  | Task
  | TaskFunction
  | (({ module: string } | ({ command: readonly Argument[] } & ProgramOptions)) & {
      summary?: string
      settings?: Values
    })

export type ScheduleSpec = string | { cron: string; timeZone?: string } | { every: Duration }

/** A job in its file form. It has either `flow` or `steps`. */
export interface JobSpec extends Omit<FlowSpec, 'flow'> {
  /** The database for marks and history. */
  state?: ConnectionSpec
  schedule?: ScheduleSpec
  tasks?: Record<string, TaskSpec>
  flow?: StageSpec[]
  steps?: readonly StepSpec[]
}

/** A job, with what it needs that is not plain data. */
export interface DescribedJob extends Pick<Described, 'file'> {
  spec: JobSpec
  use?: readonly (NonNullable<Described['use']>[number] | Task)[]
  /** The whole path of its file. */
  path?: string
}

export const isTask = (part: unknown): part is Task => Object(part).kind === 'task'

export const flowParts = ({ use = [] }: DescribedJob): NonNullable<Described['use']> =>
  use.filter((part): part is Exclude<typeof part, Task> => !isTask(part))

/** The job as a flow, if it is no more than that. It then has no state, and none of the code for steps is loaded. */
export function plainFlowOf(job: DescribedJob): Described | undefined {
  const { spec, file } = job
  const hasMarks = Array.isArray(spec.flow) && spec.flow.some((stage) => Object(stage).incremental !== undefined)
  if (hasMarks || ['steps', 'state', 'schedule', 'tasks'].some((key) => key in spec)) return undefined
  return { spec: spec as FlowSpec, use: flowParts(job), file }
}

/** Plain data with no secret. Functions, streams and rows have no file form, and stand there as `null`. */
export function fileFormOf(data: unknown): unknown {
  function formOf(value: unknown): unknown {
    if (value instanceof Flow) return value.toJSON().flow
    return isTask(value) ? value.name : undefined
  }
  return withoutSecrets(plainOptions(data, formOf))
}

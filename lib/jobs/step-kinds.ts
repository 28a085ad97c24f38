import type { StepKind } from './step-kind.js'
import { command } from './steps/command.js'
import { flow } from './steps/flow.js'
import { procedure } from './steps/procedure.js'
import { queue } from './steps/queue.js'
import { script } from './steps/script.js'
import { sql } from './steps/sql.js'
import { task } from './steps/task.js'

const kinds = { flow, sql, procedure, command, script, task, queue }

export type KindName = keyof typeof kinds

/** Every kind of step, by the key that names it. */
export const stepKinds: Record<KindName, StepKind> = kinds

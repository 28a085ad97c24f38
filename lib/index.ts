export type * from './api/end-options.js'
export { type Flow, flow } from './api/flow.js'
export type * from './api/lookup-options.js'
export type {
  Declaration,
  DeclaredRow,
  ErrorRow,
  FilterOptions,
  FlowOptions,
  HighlandOptions,
  MapOptions,
  RouteClause,
  RouteOptions,
  StageOptions,
  Target,
} from './api/options.js'
export type * from './api/partition-options.js'
export type { Port, Stage } from './api/port.js'
export type * from './api/rules-options.js'
export { RunError, type RunOptions } from './api/run-flow.js'
export type * from './api/scd-options.js'
export { shutdownSignal } from './api/shutdown-signal.js'
export type * from './api/summary-options.js'
export { type TransformOptions, transform } from './api/transform.js'
export type { CallContext } from './component/attempts.js'
export { Fault, RetryableError } from './component/errors.js'
export { defineFormat, type Format } from './component/format.js'
export type { Host } from './component/host.js'
export { defineOperator, type Input, type Operator, type Output, type Step } from './component/operator.js'
export { type Column, type Schema, schemaWith } from './component/schema.js'
export { defineSink, type Sink, type Writer } from './component/sink.js'
export { defineSource, type Feed, type Source } from './component/source.js'
export { type Batch, withRows } from './data/batch.js'
export { batchOfObjects, objectsOf, type Row } from './data/objects.js'
export { Problem } from './data/problem.js'
export type { ColumnProfile, Profile } from './data/profile.js'
export { withColumn } from './data/spellings.js'
export { take } from './data/take.js'
export { valuesOf } from './data/vector.js'
export { defineFunction, ExpressionError, evaluate, matches } from './expression/index.js'
export type { JobRunOptions } from './jobs/run-options.js'
export type { JobSpec, StepSpec } from './jobs/spec.js'
export { defineTask, type Task, type TaskContext } from './jobs/task.js'
export { type Job, job, load } from './load.js'
export type { JobReport, StepReport } from './metrics/job-report.js'
export type { Progress, Report, StageReport } from './metrics/report.js'
export { FlowError } from './plan/flow-error.js'
export type { LogEntry } from './runtime/run.js'

import type { Registry } from 'prom-client'
import { Fault } from '../component/errors.js'
import { type Duration, duration, userFunction, type Zod } from '../component/options.js'
import type { JobReport } from '../metrics/job-report.js'
import { type Progress, progressOf, type Report, reportOf } from '../metrics/report.js'
import { explain, FlowError } from '../plan/flow-error.js'
import { makePlan, type Plan } from '../plan/plan.js'
import type { Described } from '../plan/spec.js'
import { schemaFor, validate } from '../plan/validate.js'
import { anticipate, MOST_THREADS, makeExecutor } from '../runtime/executor.js'
import { type LogEntry, Run, type RunSettings } from '../runtime/run.js'
import { deferErrorsOf } from './early-errors.js'

const PROGRESS_MILLISECONDS = 200

export interface RunOptions {
  /** Values for `:name` in expressions, and for `${name}` in a job file. */
  params?: Record<string, unknown>
  /** Makes an endless flow drain and commit. A finite run rejects, and publishes nothing. */
  signal?: AbortSignal
  /** How long draining may take. The default is 25 s. */
  drainTimeout?: Duration
  /** The main thread included. The default is one for each core, up to four. */
  threads?: number
  /** How much of an input is decoded at a time. The default is 1 MiB. It never changes a result. */
  chunkBytes?: number
  /** A port on loopback, `host:port`, or a prom-client registry. */
  metrics?: number | string | Registry
  /** Serves a read-only view of the run on loopback. `onAddress`, or else `onLog`, is told its address. */
  console?: boolean | number | { port?: number; onAddress?(url: string): void }
  /** Called at the start, five times a second, and at the end. */
  onProgress?(progress: Progress): void
  /** Told of joins, outages, gaps and the like. The library prints nothing itself. */
  onLog?(entry: LogEntry): void
  /** Other rows for a source, or another sink, by stage id. */
  replace?: Record<string, unknown>
}

/** What the product's own fronts add. */
export interface Options extends RunOptions, Pick<RunSettings, 'readerGone'> {
  /** Gets the run before it is bound. */
  watch?(run: Run): void
}

/** A run failed after rows had begun to move. It published nothing since its last checkpoint. */
export class RunError extends Error {
  override name = 'RunError'
  readonly stage: string | undefined

  constructor(
    readonly fault: Fault,
    readonly report: JobReport,
  ) {
    super(explain(fault), 'cause' in fault.details ? { cause: fault.cause } : undefined)
    this.stage = fault.details.stage
  }
}

export const runOptionsSchema = (z: Zod) =>
  z.strictObject({
    params: z.unknown().optional(),
    replace: z.unknown().optional(),
    signal: z.instanceof(AbortSignal).optional(),
    drainTimeout: duration(z).optional(),
    threads: z.int().min(1).max(MOST_THREADS).optional(),
    chunkBytes: z
      .int()
      .min(1)
      .max(64 << 20)
      .optional(),
    metrics: z
      .union([z.number(), z.string(), z.custom<Registry>((value) => 'registerMetric' in Object(value))])
      .optional(),
    console: z.unknown().optional(),
    onLog: userFunction<RunOptions['onLog']>(z).optional(),
    onProgress: userFunction<RunOptions['onProgress']>(z).optional(),
  })

async function withRun<T>(described: Described, options: Options, work: (run: Run) => Promise<T>): Promise<T> {
  const { readerGone, watch, ...given } = options
  for (const end of Object.values(given.replace ?? {})) deferErrorsOf(end)
  const executor = makeExecutor(given)
  try {
    anticipate(described, executor)
    const plan = await makePlan(described, given)
    const { z } = await import('zod')
    const schema = schemaFor(runOptionsSchema, () => runOptionsSchema(z))
    const settings = await refusing(plan, async () => validate(schema, given))
    const run = new Run(plan, executor, { ...settings, readerGone })
    run.described = described
    watch?.(run)
    return await work(run)
  } finally {
    await executor.pool.close()
  }
}

const refusing = <T>(plan: Plan, work: () => Promise<T>) =>
  work().catch((thrown) => Promise.reject(plan.refuse(thrown)))

async function startMetrics(target: NonNullable<RunOptions['metrics']>, run: Run) {
  const { ownRegistry, publishTo } = await import('../metrics/prometheus.js')
  if (typeof target === 'object') return { url: undefined, close: publishTo(target, run) }
  const registry = ownRegistry()
  publishTo(registry, run)
  return (await import('../metrics/server.js')).serveMetrics(target, registry, run)
}

/** Gives the notes that a run would start with, or throws a `FlowError`. */
export const checkFlow = (described: Described, options: Options = {}): Promise<string[]> =>
  withRun(described, options, async (run) => {
    await run.check()
    return [...run.notes]
  })

/** Nothing of the console is loaded unless it is asked for. */
export const openConsole = async (spec: object, options: RunOptions) =>
  options.console === undefined || options.console === false
    ? undefined
    : (await import('../console/watcher.js')).Watcher.open(spec, options)

export const runFlow = (described: Described, options: Options = {}): Promise<Report> =>
  withRun(described, options, async (run) => {
    const watcher = await openConsole(described.spec, options)
    watcher?.watch(run)
    return execute(run, options).finally(() => watcher?.close())
  })

async function execute(run: Run, options: RunOptions): Promise<Report> {
  const { metrics: target, onProgress } = options
  const metrics = target === undefined ? undefined : await refusing(run.plan, () => startMetrics(target, run))
  function showProgress() {
    try {
      onProgress?.({ ...progressOf(run), metricsUrl: metrics?.url })
    } catch (thrown) {
      run.fail(thrown)
    }
  }
  const timer = onProgress && setInterval(showProgress, PROGRESS_MILLISECONDS)
  try {
    showProgress()
    return reportOf(run, await run.execute())
  } catch (thrown) {
    const aborted = options.signal?.aborted && (thrown as Error).name === 'AbortError'
    throw thrown instanceof FlowError || aborted ? thrown : new RunError(Fault.of(thrown), reportOf(run, 'failed'))
  } finally {
    clearInterval(timer)
    showProgress()
    metrics?.close()
  }
}

import { Counter, Gauge, Histogram, type Registry } from 'prom-client'
import type { JobReport, StepReport } from './job-report.js'

const RUNS = 'millrace_job_runs_total'
const buckets = [0.01, 0.1, 1, 10, 60, 300, 1800, 3600, 14_400]

const known = new WeakMap<Registry, JobSeries>()

/** The series of jobs and their steps in one registry. Prometheus keeps the label `job` for itself, hence `job_name`. */
export class JobSeries {
  private readonly runs: Counter
  private readonly running: Gauge
  private readonly duration: Histogram
  private readonly lastSuccess: Gauge
  private readonly nextRun: Gauge
  private readonly steps: Counter
  private readonly stepDuration: Histogram
  private readonly retries: Counter

  private constructor(registry: Registry) {
    const series = (name: string, help: string, ...labels: string[]) => ({
      name,
      help,
      labelNames: ['job_name', ...labels],
      registers: [registry],
    })
    this.runs = new Counter(series(RUNS, 'Runs of a job that have ended.', 'status'))
    this.running = new Gauge(series('millrace_job_running', 'Runs of a job that are under way.'))
    this.duration = new Histogram({ ...series('millrace_job_duration_seconds', 'How long a run took.'), buckets })
    this.lastSuccess = new Gauge(series('millrace_job_last_success_timestamp_seconds', 'When a run last ended well.'))
    this.nextRun = new Gauge(series('millrace_job_next_run_timestamp_seconds', 'When the schedule is next due.'))
    this.steps = new Counter(series('millrace_step_runs_total', 'Steps that have ended.', 'step', 'status'))
    this.stepDuration = new Histogram({
      ...series('millrace_step_duration_seconds', 'How long a step took, with its retries.', 'step'),
      buckets,
    })
    this.retries = new Counter(series('millrace_step_retries_total', 'Attempts after the first.', 'step'))
  }

  static of(registry: Registry): JobSeries {
    const series = (registry.getSingleMetric(RUNS) && known.get(registry)) || new JobSeries(registry)
    known.set(registry, series)
    return series
  }

  due(job: string | undefined, at: Date): void {
    this.nextRun.set(this.labelsOf(job), at.getTime() / 1000)
  }

  /** Gives the function to call at its end, with no status if it turned out to have nothing to do. */
  started(job: string | undefined): (status: JobReport['status'] | undefined) => void {
    const labels = this.labelsOf(job)
    const started = performance.now()
    this.running.inc(labels)
    return (status) => {
      this.running.dec(labels)
      if (!status) return
      this.runs.inc({ ...labels, status })
      this.duration.observe(labels, (performance.now() - started) / 1000)
      if (status === 'done') this.lastSuccess.setToCurrentTime(labels)
    }
  }

  stepEnded(job: string | undefined, { id: step, status, seconds, attempts }: StepReport): void {
    const labels = { ...this.labelsOf(job), step }
    this.steps.inc({ ...labels, status })
    this.retries.inc(labels, Math.max(0, attempts - 1))
    if (status !== 'skipped') this.stepDuration.observe(labels, seconds)
  }

  /** A counter that appeared only with its first failure would show no increase. */
  private labelsOf(job = 'unnamed'): { job_name: string } {
    const labels = { job_name: job }
    for (const status of ['done', 'failed']) this.runs.inc({ ...labels, status }, 0)
    this.running.inc(labels, 0)
    return labels
  }
}

import { Counter, Gauge, Histogram, Registry } from 'prom-client'
import type { StageCounters } from '../runtime/counters.js'
import type { Run } from '../runtime/run.js'

interface Series {
  help: string
  label?: string
  /** A stage's totals, by the value of `label`. */
  totals(stage: StageCounters): Iterable<readonly [string, number]>
}

const series: Record<string, Series> = {
  millrace_rows_in_total: { help: 'Rows that a stage has taken in.', totals: ({ rowsIn }) => [['', rowsIn]] },
  millrace_rows_out_total: { help: 'Rows that have left by a port.', label: 'port', totals: ({ rowsOut }) => rowsOut },
  millrace_rows_dropped_total: {
    help: 'Rows that have left by a port with nothing attached.',
    label: 'port',
    totals: ({ dropped }) => dropped,
  },
  millrace_bytes_total: {
    help: 'Bytes that a source has read or a sink has written.',
    label: 'direction',
    totals: ({ bytes }) => Object.entries(bytes),
  },
  millrace_busy_seconds_total: {
    help: 'Time that a stage has worked, added up over all threads.',
    totals: ({ busyMilliseconds }) => [['', busyMilliseconds / 1000]],
  },
  millrace_backpressure_seconds_total: {
    help: 'Time that a stage has waited for the stages below it.',
    totals: ({ backpressureMilliseconds }) => [['', backpressureMilliseconds / 1000]],
  },
}

const CHECKPOINTS = 'millrace_checkpoint_duration_seconds'

const flowOf = (run: Run) => run.plan.name ?? 'unnamed'

/** Millrace's series in one registry. Runs add to them, so a flow that runs again counts on from where it was. */
class Publisher {
  readonly checkpoints: Histogram
  /** For each live run, the totals that the counters already hold. */
  readonly published = new Map<Run, Map<string, number>>()
  private readonly counters = new Map<string, Counter>()

  constructor(registry: Registry) {
    const registers = [registry]
    for (const [name, { help, label }] of Object.entries(series)) {
      const labelNames = ['flow', 'stage', ...(label ? [label] : [])]
      // prom-client reads every metric of a scrape in one turn of the event loop, so they agree with each other.
      this.counters.set(name, new Counter({ name, help, labelNames, registers, collect: () => this.publish(name) }))
    }
    const help = 'Time from the start of a checkpoint until every sink and source has committed.'
    this.checkpoints = new Histogram({ name: CHECKPOINTS, help, labelNames: ['flow'], registers })
  }

  publish(name: string): void {
    const { label, totals } = series[name]
    for (const [run, published] of this.published) {
      for (const [stage, counters] of run.counters.stages) {
        for (const [value, total] of totals(counters)) {
          const key = `${name} ${stage} ${value}`
          const labels = { flow: flowOf(run), stage, ...(label && { [label]: value }) }
          this.counters.get(name)?.inc(labels, total - (published.get(key) ?? 0))
          published.set(key, total)
        }
      }
    }
  }
}

const publishers = new WeakMap<Registry, Publisher>()

/** Shows a run's counters in a registry. Gives the function to call when the run has ended. */
export function publishTo(registry: Registry, run: Run): () => void {
  const known = registry.getSingleMetric(CHECKPOINTS) ? publishers.get(registry) : undefined
  const publisher = known ?? new Publisher(registry)
  publishers.set(registry, publisher)
  publisher.published.set(run, new Map())
  run.counters.onCheckpoint = (seconds) => publisher.checkpoints.observe({ flow: flowOf(run) }, seconds)
  return () => {
    for (const name of Object.keys(series)) publisher.publish(name)
    publisher.published.delete(run)
  }
}

/** A registry of our own. prom-client's default metrics would leave timers and observers behind, so it has just two. */
export function ownRegistry(): Registry {
  const registry = new Registry()
  new Gauge({
    name: 'process_resident_memory_bytes',
    help: 'Resident memory of the process.',
    registers: [registry],
    collect() {
      this.set(process.memoryUsage.rss())
    },
  })
  new Counter({
    name: 'process_cpu_seconds_total',
    help: 'User and system processor time of the process.',
    registers: [registry],
    collect() {
      const { user, system } = process.cpuUsage()
      this.reset()
      this.inc((user + system) / 1e6)
    },
  })
  return registry
}

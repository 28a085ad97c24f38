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

/** The series of something that a stage counts itself. */
const ownSeries = (name: string): Series => ({
  help: `Counted by a stage: ${name.replaceAll('_', ' ')}.`,
  label: 'result',
  totals: ({ own }) => own.get(name) ?? [],
})

const CHECKPOINTS = 'millrace_checkpoint_duration_seconds'

const flowOf = (run: Run) => run.plan.name ?? 'unnamed'

/** Millrace's series in one registry. Runs add to them, so a flow that runs again counts on from where it was. */
class Publisher {
  readonly checkpoints: Histogram
  /** For each live run, the totals that the counters already hold. */
  readonly published = new Map<Run, Map<string, number>>()
  private readonly counters = new Map<string, Series & { counter: Counter }>()

  constructor(private readonly registry: Registry) {
    const registers = [registry]
    for (const [name, each] of Object.entries(series)) this.register(name, each)
    const lag: Gauge = new Gauge({
      name: 'millrace_kafka_lag',
      help: 'The last stable offset of a partition, less the committed one.',
      labelNames: ['flow', 'stage', 'topic', 'partition'],
      registers,
      // Partitions that have gone to another member must go from here too.
      collect: () => {
        lag.reset()
        for (const run of this.published.keys()) {
          for (const { lag: value, ...labels } of run.lag) lag.set({ flow: flowOf(run), ...labels }, value)
        }
      },
    })
    const help = 'Time from the start of a checkpoint until every sink and source has committed.'
    this.checkpoints = new Histogram({ name: CHECKPOINTS, help, labelNames: ['flow'], registers })
  }

  /** Makes a counter, unless there is one of that name. */
  register(name: string, each: Series): void {
    if (this.counters.has(name)) return
    const labelNames = ['flow', 'stage', ...(each.label ? [each.label] : [])]
    // prom-client reads every metric of a scrape in one turn of the event loop, so they agree with each other.
    const collect = () => this.publish(name)
    const counter = new Counter({ name, help: each.help, labelNames, registers: [this.registry], collect })
    this.counters.set(name, { ...each, counter })
  }

  publishAll(): void {
    for (const name of this.counters.keys()) this.publish(name)
  }

  private publish(name: string): void {
    const { label, totals, counter } = this.counters.get(name) as Series & { counter: Counter }
    for (const [run, published] of this.published) {
      for (const [stage, counters] of run.counters.stages) {
        for (const [value, total] of totals(counters)) {
          const key = `${name} ${stage} ${value}`
          const labels = { flow: flowOf(run), stage, ...(label && { [label]: value }) }
          counter.inc(labels, total - (published.get(key) ?? 0))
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
  run.counters.onOwnCount = (name) => publisher.register(`millrace_${name.replace(/\W/g, '_')}_total`, ownSeries(name))
  run.counters.onCheckpoint = (seconds) => publisher.checkpoints.observe({ flow: flowOf(run) }, seconds)
  return () => {
    publisher.publishAll()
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

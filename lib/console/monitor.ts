import { progressOf, rowsRead, type StageReport } from '../metrics/report.js'
import type { Described } from '../plan/spec.js'
import type { Run } from '../runtime/run.js'
import type { LiveFlow, LiveStage, Status } from './protocol.js'
import { Samples } from './samples.js'

const READING_MILLISECONDS = 500
/** Rates are taken over this many readings, since rows come in batches. */
const WINDOW = 4
const LONGEST_HISTORY = 240
/** A flow that works for less of the time than this is waiting for rows, and no stage holds it up. */
const LEAST_BUSY = 0.25

interface Reading {
  seconds: number
  stages: StageReport[]
}

const perSecond = (rows: number, seconds: number) => (seconds > 0 ? Math.round((10 * rows) / seconds) / 10 : 0)

function statusOf(run: Run | undefined): Status {
  if (!run || run.phase === 'binding') return 'starting'
  return run.phase === 'draining' ? 'draining' : 'running'
}

let runs = 0

/** Follows one run of a flow, and keeps its last figures and sample rows once it has ended. */
export class Monitor {
  samples?: Samples
  /** What the console itself has to say about the run. */
  notes: string[] = []
  /** Changes the stages' counts before they are shown. */
  adjust = (stages: StageReport[]) => stages

  private readonly serial = ++runs
  private run?: Run
  private timer?: NodeJS.Timeout
  private readings: Reading[] = []
  private readonly history: LiveFlow['history'] = []
  private ending?: { status: Status; failure?: string; reading: Reading }

  constructor(
    private readonly kind: LiveFlow['kind'],
    private readonly sampleRows: number,
    private readonly explain: (thrown: unknown) => string,
  ) {}

  readonly watch = (run: Run): void => {
    this.run = run
    this.samples = new Samples(run, this.sampleRows)
    // A preview may take several runs, each with fewer faulty stages.
    if (this.kind === 'run') run.onEnd = (status, thrown) => this.end(status, thrown)
    this.readings = [this.read()]
    clearInterval(this.timer)
    this.timer = setInterval(() => this.record(), READING_MILLISECONDS).unref()
  }

  end(status: Status, thrown?: unknown): void {
    clearInterval(this.timer)
    this.ending ??= { status, failure: status === 'failed' ? this.explain(thrown) : undefined, reading: this.read() }
  }

  get described(): Described | undefined {
    return this.run?.described
  }

  /** What a stage has added to the report, such as a profile. */
  figuresOf(stage: string): Record<string, unknown> | undefined {
    return this.run?.counters.stages.get(stage)?.figures
  }

  live(): LiveFlow {
    const { run, ending, serial, kind, history } = this
    const now = ending?.reading ?? this.read()
    const then = (!ending && this.readings[0]) || { seconds: 0, stages: [] }
    const elapsed = now.seconds - then.seconds
    const busy = now.stages.map(({ seconds }, index) => seconds - (then.stages[index]?.seconds ?? 0))
    const allBusy = busy.reduce((sum, seconds) => sum + seconds, 0)
    const lags = (!ending && run?.lag) || []
    const stages = now.stages.map(({ id, rowsIn, rowsOut }, index): LiveStage => {
      const lag = lags.filter(({ stage }) => stage === id)
      const rate = perSecond(rowsIn - (then.stages[index]?.rowsIn ?? 0), elapsed)
      return {
        id,
        rowsIn,
        rowsOut,
        rate,
        share: allBusy > 0 ? busy[index] / allBusy : 0,
        ...(lag.length > 0 && { lag }),
      }
    })
    const { bytesRead = 0, totalBytes = 0 } = run && kind === 'run' && !ending ? progressOf(run) : {}
    // The sinks of a preview do no work, and a run's first second is mostly spent on starting.
    const hasBottleneck = kind === 'run' && now.seconds >= 1 && allBusy > LEAST_BUSY * elapsed
    return {
      serial,
      kind,
      status: ending?.status ?? statusOf(run),
      seconds: now.seconds,
      progress: totalBytes > 0 ? bytesRead / totalBytes : undefined,
      stages,
      bottleneck: hasBottleneck ? stages[busy.indexOf(Math.max(...busy))].id : undefined,
      rows: rowsRead(now),
      rate: perSecond(rowsRead(now) - rowsRead(then), elapsed),
      history,
      notes: [...this.notes, ...(run?.notes ?? [])],
      failure: ending?.failure,
    }
  }

  private read(): Reading {
    const { seconds = 0, stages = [] } = this.run ? progressOf(this.run) : {}
    return { seconds, stages: this.adjust(stages) }
  }

  private record(): void {
    const now = this.read()
    const before = this.readings.at(-2) ?? this.readings[0]
    this.history.push({
      seconds: now.seconds,
      rate: perSecond(rowsRead(now) - rowsRead(before), now.seconds - before.seconds),
    })
    if (this.history.length > LONGEST_HISTORY) this.history.shift()
    this.readings = [...this.readings, now].slice(-WINDOW)
  }
}

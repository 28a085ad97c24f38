import { type ZodType, z } from 'zod'
import { Fault, messageOf } from '../component/errors.js'
import type { Profile } from '../data/profile.js'
import { draw } from '../plan/draw.js'
import type { Drawing } from '../plan/drawing.js'
import { explain, FlowError } from '../plan/flow-error.js'
import type { Run } from '../runtime/run.js'
import { Monitor } from './monitor.js'
import type { Answers, Live, LiveFlow, PortName, Table, View, WatchingCalls } from './protocol.js'
import type { Sample } from './sample.js'
import { Secrets } from './secrets.js'
import type { Service } from './server.js'
import { type Context, tryOn } from './trial.js'

export const portName = z.object({ stage: z.string(), port: z.string() })

export const noDrawing: Drawing = { nodes: [], links: [] }
const noRows: Table = { columns: [], rows: [], sampled: 0 }

/** Answers the calls that change nothing. */
export abstract class Viewer implements Service {
  protected readonly secrets = new Secrets()
  /** The latest run of each flow, by its step. A job that is one flow has no step. */
  protected readonly monitors = new Map<string | undefined, Monitor>()
  protected readonly steps = new Map<string, string>()
  protected failure?: string
  private readonly calls = new Map<string, (request: unknown) => Promise<object>>()

  constructor() {
    this.offer<WatchingCalls>(
      { view: {}, rows: { at: portName, fresh: z.boolean().optional() }, profile: { at: portName } },
      {
        view: ({ step }) => this.view(step),
        rows: ({ step, at, fresh }) => {
          const sample = this.sampleAt(step, at)
          if (fresh) sample?.refresh()
          return sample?.table(this.secrets.inData) ?? noRows
        },
        profile: ({ step, at }) => this.profile(step, at),
      },
    )
  }

  protected abstract view(step: string | undefined): Promise<View>
  protected abstract readonly isBusy: boolean

  answer(call: string, request: unknown): Promise<object> | undefined {
    return this.calls.get(call)?.(request)
  }

  live(): Live {
    const flows = Array.from(this.monitors, ([step, monitor]) => {
      const flow = monitor.live()
      return { ...flow, step, notes: flow.notes.map(this.secrets.inMessage) }
    })
    const steps = Array.from(this.steps, ([id, status]) => ({ id, status }))
    return { flows, steps, isBusy: this.isBusy, failure: this.failure }
  }

  explain(thrown: unknown): string {
    if (thrown instanceof z.ZodError) return z.prettifyError(thrown)
    // The lines of the job file that a refusal quotes are not for the page.
    const faults = thrown instanceof FlowError ? thrown.faults : thrown instanceof Fault ? [thrown] : undefined
    return this.secrets.inMessage(faults?.map((fault) => explain(fault)).join('\n\n') ?? messageOf(thrown))
  }

  /** Adds calls, each with the shape that its request must have. */
  protected offer<Some>(shapes: Record<keyof Some, Record<string, ZodType>>, answers: Answers<Some>): void {
    for (const name of Object.keys(shapes) as (keyof Some & string)[]) {
      const answer = answers[name] as (request: unknown) => object
      const parse = (request: unknown) => z.object({ ...shapes[name], step: z.string().optional() }).parse(request)
      this.calls.set(name, async (request) => answer(parse(request)))
    }
  }

  /** The options that make a job of steps tell the console how it goes. */
  protected following(sampleRows: number, isLone: boolean) {
    // The jobs that it queues come later, and have steps of their own.
    let ownJob: string | undefined
    let isQueued = false
    return {
      onStep: ({ id, status }: { id: string; status: string }, job: string | undefined) => {
        if (this.steps.size === 0) ownJob = job
        isQueued = job !== ownJob
        if (!isQueued) this.steps.set(id, status)
      },
      flowOptions: (step: string) => ({
        watch: (run: Run) => {
          if (isQueued) return
          if (!isLone) this.secrets.learn(run.described?.spec ?? {})
          this.newMonitor(isLone ? undefined : step, 'run', sampleRows).watch(run)
        },
      }),
    }
  }

  protected newMonitor(step: string | undefined, kind: LiveFlow['kind'], sampleRows: number): Monitor {
    const monitor = new Monitor(kind, sampleRows, (thrown) => this.explain(thrown))
    this.monitors.set(step, monitor)
    return monitor
  }

  protected async drawingOf(flow: Context): Promise<Drawing> {
    const { nodes, links } = await draw(flow, flow.params)
    return { nodes: nodes.map((node) => ({ ...node, detail: this.secrets.inData(node.detail) })), links }
  }

  protected sampleAt(step: string | undefined, at: PortName): Sample | undefined {
    return this.monitors.get(step)?.samples?.at(at)
  }

  private async profile(step: string | undefined, at: PortName) {
    const sample = this.sampleAt(step, at)
    const ofWholeRun = at.port === 'out' ? this.monitors.get(step)?.figuresOf(at.stage)?.profile : undefined
    const tried = !ofWholeRun && sample?.batches.length ? await tryOn(sample, { profile: '*' }, ['out']) : undefined
    const profile = this.secrets.inData(ofWholeRun ?? tried?.counts.figures?.profile) as Profile | undefined
    return { profile, isOfWholeRun: ofWholeRun !== undefined }
  }
}

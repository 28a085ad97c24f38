import { z } from 'zod'
import { Fault } from '../component/errors.js'
import { userFunction } from '../component/options.js'
import { FlowError } from '../plan/flow-error.js'
import type { LogEntry, Run } from '../runtime/run.js'
import type { Options, StepView, View } from './protocol.js'
import { type ConsoleServer, serveConsole } from './server.js'
import { noDrawing, Viewer } from './viewer.js'

/** Fewer than a preview keeps, since copying them takes time from a flow that has work to do. */
const SAMPLE_ROWS = 200

const consoleOption = z.union([
  z.literal(true).transform(() => ({})),
  z.number().transform((port) => ({ port })),
  z.strictObject({ port: z.number().optional(), onAddress: userFunction<(url: string) => void>(z).optional() }),
])

interface Settings {
  console?: unknown
  params?: Options
  onLog?(entry: LogEntry): void
}

/** The console of a job that someone else runs. It has no call that changes anything. */
export class Watcher extends Viewer {
  protected readonly isBusy = true
  private stepViews?: StepView[]
  private server?: ConsoleServer

  private constructor(
    private readonly name: string,
    private readonly params: Options | undefined,
  ) {
    super()
  }

  static async open(spec: object, { console: option, params, onLog }: Settings): Promise<Watcher> {
    const watcher = new Watcher(Object(spec).name ?? 'Flow', params)
    try {
      const given: { port?: number; onAddress?(url: string): void } | undefined = consoleOption.safeParse(option).data
      if (!given) throw new Fault('console: expected true, a port, or { port, onAddress }')
      const {
        port = 0,
        onAddress = onLog && ((url) => onLog({ level: 'info', message: 'the console is open', url })),
      } = given
      const hint = 'Write console: { onAddress: (url) => … }, or give onLog.'
      if (!onAddress) throw new Fault('console: nothing would learn its address, which has the token', { hint })
      watcher.secrets.learn(spec, params)
      watcher.server = await serveConsole(port, watcher)
      onAddress(watcher.server.url)
      return watcher
    } catch (thrown) {
      watcher.close()
      throw new FlowError([Fault.of(thrown)])
    }
  }

  watch(run: Run): void {
    this.newMonitor(undefined, 'run', SAMPLE_ROWS).watch(run)
  }

  /** Gives the options with which a job is to run. `steps` is left out for one that is a single flow. */
  followJob(steps: readonly StepView[] | undefined) {
    this.stepViews = steps?.map(({ id, kind, label, needs }) => ({ id, kind, label, needs }))
    return this.following(SAMPLE_ROWS, steps === undefined)
  }

  close(): void {
    this.server?.close()
  }

  protected async view(wanted: string | undefined): Promise<View> {
    const { name, params, monitors, stepViews: steps } = this
    const step = wanted ?? [...monitors.keys()][0]
    const flow = monitors.get(step)?.described
    return { name, steps, step, drawing: flow ? await this.drawingOf({ ...flow, params }) : noDrawing }
  }
}

import type { Readable } from 'node:stream'
import type { HighlandStream } from '../component/highland/library.js'
import type { Row as AnyRow } from '../data/objects.js'
import type { Report } from '../metrics/report.js'
import { plainOptions } from '../plan/file-form.js'
import { withoutSecrets } from '../plan/secrets.js'
import { type Described, type FlowSpec, JOB_FILE_VERSION } from '../plan/spec.js'
import { Draft } from './draft.js'
import type { Declaration, DeclaredRow, FlowOptions, SourceOptions } from './options.js'
import { Stage } from './port.js'
import { checkFlow, type RunOptions, runFlow } from './run-flow.js'

/** A graph of stages. Building it does nothing; it can be run any number of times. */
export class Flow {
  private readonly draft: Draft

  /** @internal */
  constructor(name: string | undefined, options: FlowOptions) {
    this.draft = new Draft(name, options)
  }

  /** Adds a source: a location, an array, an iterable, or a Node or Highland stream. With `format`, it gives bytes. */
  from<const Columns extends Record<string, Declaration>>(
    source: string | Iterable<unknown> | AsyncIterable<unknown>,
    options: SourceOptions & { columns: Columns },
  ): Stage<DeclaredRow<Columns>>
  from<Row = AnyRow>(source: string | Readable, options?: SourceOptions): Stage<Row>
  from<Row = AnyRow>(
    source: Uint8Array | Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>,
    options: SourceOptions & { format: string },
  ): Stage<Row>
  from<Row extends object>(source: Iterable<Row> | AsyncIterable<Row>, options?: SourceOptions): Stage<Row>
  from<Row extends object>(source: HighlandStream<Row>, options?: SourceOptions): Stage<Row>
  from(source: unknown, options: SourceOptions = {}): Stage<never> {
    return new Stage(this, this.draft, this.draft.add('from', source, options, []))
  }

  stage<Row = AnyRow>(id: string): Stage<Row> {
    if (!this.draft.has(id)) throw new RangeError(`no stage has the id "${id}"`)
    return new Stage(this, this.draft, id)
  }

  /** Rejects with a `FlowError` if the flow is refused before any row moves, and with a `RunError` after that. */
  run(options?: RunOptions): Promise<Report> {
    return runFlow(this.draft.describe(), options)
  }

  /** Finds every fault that needs no rows, and writes nothing. It uses up the start of a source that is a stream. */
  async check(options?: RunOptions): Promise<void> {
    await checkFlow(this.draft.describe(), options)
  }

  /** @internal */
  describe(): Described {
    return this.draft.describe()
  }

  /** The flow as a job file. Functions, streams and rows have no file form, and stand there as `null`. */
  toJSON(): FlowSpec {
    const { spec } = this.draft.describe()
    const flow = spec.flow.map((stage) =>
      'from' in stage && typeof stage.from !== 'string' ? { ...stage, from: null } : stage,
    )
    return { version: JOB_FILE_VERSION, ...(withoutSecrets(plainOptions({ ...spec, flow })) as FlowSpec) }
  }
}

/** Starts a flow. Its name labels its metrics. */
export function flow(options?: FlowOptions): Flow
export function flow(name: string | undefined, options?: FlowOptions): Flow
export function flow(first?: string | FlowOptions, options: FlowOptions = {}): Flow {
  return typeof first === 'object' ? new Flow(undefined, first) : new Flow(first, options)
}

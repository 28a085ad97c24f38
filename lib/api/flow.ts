import type { Readable } from 'node:stream'
import type { HighlandStream } from '../component/highland/library.js'
import type { Row as AnyRow } from '../data/objects.js'
import type { Report } from '../metrics/report.js'
import { plainOptions } from '../plan/file-form.js'
import { withoutSecrets } from '../plan/secrets.js'
import { type Described, type FlowSpec, JOB_FILE_VERSION } from '../plan/spec.js'
import { Draft } from './draft.js'
import type { SourceOptions } from './end-options.js'
import type { AnyOptions, Declaration, DeclaredRow, FlowOptions, OwnParts } from './options.js'
import { Stage } from './port.js'
import { checkFlow, type RunOptions, runFlow } from './run-flow.js'

/**
 * A graph of stages. Building it does nothing; it can be run any number of times. `Own` is what its sources and sinks
 * take besides the built-in options.
 */
export class Flow<Own = AnyOptions> {
  private readonly draft: Draft

  /** @internal */
  constructor(name: string | undefined, options: FlowOptions<unknown>) {
    this.draft = new Draft(name, options)
  }

  /** Adds a source: a location, an array, an iterable, or a Node or Highland stream. With `format`, it gives bytes. */
  from<const Columns extends Record<string, Declaration>>(
    source: string | Iterable<unknown> | AsyncIterable<unknown>,
    options: SourceOptions & Own & { columns: Columns },
  ): Stage<DeclaredRow<Columns>, Own>
  from<Row = AnyRow>(source: Readable, options?: SourceOptions & Own): Stage<Row, Own>
  from<Row = AnyRow>(
    source: Uint8Array | Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>,
    options: SourceOptions & Own & { format: string },
  ): Stage<Row, Own>
  from<Row extends object>(source: Iterable<Row> | AsyncIterable<Row>, options?: SourceOptions & Own): Stage<Row, Own>
  from<Row extends object>(source: HighlandStream<Row>, options?: SourceOptions & Own): Stage<Row, Own>
  // The commonest form comes last, since TypeScript explains a mistake by the last.
  from<Row = AnyRow>(source: string | Readable, options?: SourceOptions & Own): Stage<Row, Own>
  from(source: unknown, options: SourceOptions = {}): Stage<never, Own> {
    return new Stage(this, this.draft, this.draft.add('from', source, options, []))
  }

  stage<Row = AnyRow>(id: string): Stage<Row, Own> {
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
export function flow(options: FlowOptions & OwnParts): Flow
export function flow(name: string | undefined, options: FlowOptions & OwnParts): Flow
export function flow(options?: FlowOptions<unknown>): Flow<unknown>
export function flow(name: string | undefined, options?: FlowOptions<unknown>): Flow<unknown>
export function flow(first?: string | FlowOptions<unknown>, options: FlowOptions<unknown> = {}): Flow<unknown> {
  return typeof first === 'object' ? new Flow(undefined, first) : new Flow(first, options)
}

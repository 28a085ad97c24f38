import type { Readable } from 'node:stream'
import type { input as Given, ZodObject } from 'zod'
import type { RowFunction } from '../component/attempts.js'
import type { HighlandStream } from '../component/highland/library.js'
import { highlandOf } from '../component/highland/outlet.js'
import type { Operator } from '../component/operator.js'
import type { Row as AnyRow } from '../data/objects.js'
import type { Draft } from './draft.js'
import type { SinkOptions } from './end-options.js'
import type { Flow } from './flow.js'
import type { LookupOptions, Reference } from './lookup-options.js'
import type {
  AnyOptions,
  ErrorRow,
  FilterOptions,
  HighlandOptions,
  MapOptions,
  RouteClause,
  RouteOptions,
  StageOptions,
  Target,
} from './options.js'
import type { PartitionOptions } from './partition-options.js'
import { type Describe, readableOf, rowsOf } from './pull.js'
import type { RuleCounts, RuleDetail, RuleSet, RulesOptions } from './rules-options.js'
import { type RunOptions, runFlow } from './run-flow.js'
import type { ScdColumns, ScdOptions } from './scd-options.js'
import type { AggregateOptions, DistinctOptions, SortOptions } from './summary-options.js'

type Renamed<Row, Names extends Record<string, string>> = string extends keyof Row
  ? Row
  : Omit<Row, Names[keyof Names]> & { -readonly [New in keyof Names]: Row[Names[New] & keyof Row] }

/** Rows that leave a stage. A port may feed many stages, and each gets every row. */
export class Port<Row = AnyRow, Own = AnyOptions> implements AsyncIterable<Row> {
  /** @internal */
  constructor(
    protected readonly flow: Flow<Own>,
    protected readonly draft: Draft,
    /** As a job file names them under `input`. */
    private readonly links: readonly string[],
  ) {}

  /** Passes rows that meet a condition and sends the others to `reject`. */
  filter(condition: string | ((row: Row) => unknown), options?: FilterOptions): Stage<Row, Own> {
    return this.add('filter', condition, options)
  }

  /** Sends each row down every link whose condition it meets, and to `reject` if it meets none. */
  route(clauses: readonly RouteClause[], options?: RouteOptions): Stage<Row, Own> {
    return this.add('route', clauses, options)
  }

  /** Computes columns, in order. A new name is appended, and an existing one is replaced in place. */
  derive<Name extends string>(
    columns: Record<Name, string>,
    options?: StageOptions,
  ): Stage<{ [Kept in keyof Row as Exclude<Kept, Name>]: Row[Kept] } & Record<Name, unknown>, Own> {
    return this.add('derive', columns, options)
  }

  /** Keeps these columns, in this order. `a.b` is a nested field, and `a.*` lifts all the fields of `a`. */
  select<const Name extends (keyof Row & string) | (string & {})>(
    columns: readonly Name[],
    options?: StageOptions,
  ): Stage<[Name] extends [keyof Row] ? Pick<Row, Name> : AnyRow, Own> {
    return this.add('select', columns, options)
  }

  drop<const Name extends (keyof Row & string) | (string & {})>(
    columns: Name | readonly Name[],
    options?: StageOptions,
  ): Stage<string extends keyof Row ? Row : Omit<Row, Name>, Own> {
    return this.add('drop', columns, options)
  }

  /** Takes `{ new: old }`. */
  rename<const Names extends Record<string, string>>(
    names: Names,
    options?: StageOptions,
  ): Stage<Renamed<Row, Names>, Own> {
    return this.add('rename', names, options)
  }

  /** Passes the first rows, and stops the source once no branch needs more. */
  limit(count: number, options?: StageOptions): Stage<Row, Own> {
    return this.add('limit', count, options)
  }

  /** Replaces each row with what a function, or a module's, makes of it. A value that it leaves alone keeps its type. */
  map<Made extends object = AnyRow>(make: RowFunction<Made, Row> | string, options?: MapOptions): Stage<Made, Own> {
    return this.add('map', make, options)
  }

  /** As `map`, but the function gives any number of rows: in an array, or as a generator. */
  flatMap<Made extends object = AnyRow>(
    make: RowFunction<Iterable<Made> | AsyncIterable<Made>, Row> | string,
    options?: MapOptions,
  ): Stage<Made, Own> {
    return this.add('flatMap', make, options)
  }

  /** Passes rows through any Highland transform. An error that it leaves in the stream fails the run. */
  highland<Made extends object = AnyRow, Given = Row>(
    // Highland's types are invariant, and naming `Row` in them would make a port's so too.
    this: Port<Given, Own>,
    transform: ((rows: HighlandStream<Given>) => HighlandStream<Made>) | string,
    options?: HighlandOptions,
  ): Stage<Made, Own> {
    return this.add('highland', transform, options)
  }

  /** Adds columns from the row of a reference that has the same key. */
  lookup<Made = Row & AnyRow>(reference: Reference, options: LookupOptions & Own): Stage<Made, Own> {
    if (reference instanceof Port && (reference as Port).flow === this.flow) {
      throw new TypeError(
        'a reference is read before its flow runs, so it cannot be one of its ports; use another flow',
      )
    }
    return this.add('lookup', reference, options)
  }

  /** Checks rows against a rule set, or the file that has one. Those in which a group failed go to `reject`. */
  rules<Made = Row & RuleCounts>(
    set: string | RuleSet,
    options?: RulesOptions & Own,
  ): Stage<Made, Own> & { readonly details: Port<Row & RuleDetail, Own> } {
    const stage = this.add<Made>('rules', set, options)
    return Object.assign(stage, { details: stage.port<Row & RuleDetail>('details') })
  }

  /** Keeps a slowly changing dimension in a table. It counts as a sink, and rows go on with what they did. */
  scd<const Key extends string = never>(
    database: string,
    options: ScdOptions<Key>,
  ): Stage<Row & ScdColumns<Key>, Own> & Pick<Flow, 'run'> {
    return Object.assign(this.add<Row & ScdColumns<Key>>('scd', database, options), {
      run: this.flow.run.bind(this.flow),
    })
  }

  /** Spreads rows over the links `0` to `count - 1`. By default, rows with the same key take the same link. */
  partition(key: string | readonly string[] | null, options: PartitionOptions): Stage<Row, Own> {
    return this.add('partition', key, options)
  }

  /** Passes the first row with each key, and sends the others to `reject`. By default the key is the whole row. */
  distinct(key: string | readonly string[] = '*', options?: DistinctOptions): Stage<Row, Own> {
    return this.add('distinct', key, options)
  }

  /** Sorts by columns, each with an optional `DESC`. It is stable, and spills to disk. */
  sort(columns: string | readonly string[], options?: SortOptions): Stage<Row, Own> {
    return this.add('sort', columns, options)
  }

  /** Gives one row for each group, in first-seen order. */
  aggregate<Made = AnyRow>(columns: Record<string, string>, options?: AggregateOptions): Stage<Made, Own> {
    return this.add('aggregate', columns, options)
  }

  /** Passes rows on, and puts figures about some columns, or all, in the report. */
  profile(columns: string | readonly string[] = '*', options?: StageOptions): Stage<Row, Own> {
    return this.add('profile', columns, options)
  }

  /** Adds a stage of your own operator. Its main argument is the option named after its verb. */
  apply<Made = AnyRow, Shape extends ZodObject = ZodObject>(
    operator: Operator<Shape, unknown>,
    options: Given<Shape> & StageOptions,
  ): Stage<Made, Own> {
    this.draft.register(operator)
    return this.add(operator.verb, options[operator.verb], options)
  }

  /** The rows of several ports together, with their columns lined up by name. Each keeps its own order. */
  union<Other>(...others: Port<Other, Own>[]): Port<Row | Other, Own> {
    if (others.some((other) => other.flow !== this.flow)) throw new TypeError('a union must be of ports of one flow')
    return new Port(this.flow, this.draft, [this.links, ...others.map((other) => other.links)].flat())
  }

  /** Adds a sink. It gives the flow, so that a straight line ends in `.to(…).run()`. */
  to(target: Target<Row>, options?: SinkOptions & Own): Flow<Own> {
    this.add('to', target, options)
    return this.flow
  }

  /** Runs the flow, and gives this port's rows. */
  async toArray(options?: RunOptions): Promise<Row[]> {
    const all: Row[] = []
    const array = async (rows: Row[]) => void all.push(...rows)
    await runFlow(this.describe(array), options)
    return all
  }

  /** Runs the flow once the stream is read. Destroying the stream closes every source. */
  toReadable(options?: RunOptions): Readable {
    return readableOf(this.describe, options)
  }

  /** Runs the flow once the stream is read. Every source is closed when all that reads it has ended. */
  toHighland<Given>(this: Port<Given, Own>, options?: RunOptions): HighlandStream<Given> {
    return highlandOf(this.toReadable(options))
  }

  /** Runs the flow for `for await`, with options. Leaving the loop closes every source. */
  rows(options?: RunOptions): AsyncGenerator<Row, void, undefined> {
    return rowsOf(this.describe, options)
  }

  [Symbol.asyncIterator](): AsyncGenerator<Row, void, undefined> {
    return this.rows()
  }

  private get describe(): Describe<Row> {
    return (sink) => this.draft.describeInto(sink, this.links)
  }

  private add<Made>(verb: string, main: unknown, options: StageOptions = {}): Stage<Made, Own> {
    return new Stage(this.flow, this.draft, this.draft.add(verb, main, options, this.links))
  }
}

/** A stage stands for its `out` port, and leads to its others. */
export class Stage<Row = AnyRow, Own = AnyOptions> extends Port<Row, Own> {
  /** @internal */
  constructor(
    flow: Flow<Own>,
    draft: Draft,
    readonly id: string,
  ) {
    super(flow, draft, [id])
  }

  /** With nothing attached, its rows are dropped and counted. */
  get reject(): Port<Row, Own> {
    return this.port('reject')
  }

  /** With nothing attached, its rows go to the flow's `errors`, or else fail the run. */
  get error(): Port<ErrorRow, Own> {
    return this.port('error')
  }

  link(link: number | string): Port<Row, Own> {
    return this.port(String(link))
  }

  port<Made = Row>(name: string): Port<Made, Own> {
    return new Port(this.flow, this.draft, [`${this.id}.${name}`])
  }
}

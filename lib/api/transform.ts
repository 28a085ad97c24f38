import { Duplex, Readable, Writable } from 'node:stream'
import { Gatherer } from '../component/gather.js'
import { ObjectPile } from '../component/object-pile.js'
import type { Row as AnyRow } from '../data/objects.js'
import type { SourceOptions } from './end-options.js'
import { Flow } from './flow.js'
import type { AnyOptions, FlowOptions, OwnParts } from './options.js'
import type { Port, Stage } from './port.js'
import type { RunOptions } from './run-flow.js'

/** The options of the flow, of its run and of its source, side by side. */
export interface TransformOptions extends Omit<FlowOptions, 'params'>, Omit<RunOptions, 'replace'>, SourceOptions {
  name?: string
  /** The default is `format`. With `null`, objects come out. */
  outputFormat?: string | null
}

type Build<Row, Own> = (rows: Stage<Row, Own>) => Pick<Port<unknown, unknown>, 'to'>

/** Holds a writer back while its reader has no room. */
class Valve {
  private waiting?: () => void

  pass(hasRoom: boolean, done: () => void): void {
    if (hasRoom) done()
    else this.waiting = done
  }

  open(): void {
    const { waiting } = this
    this.waiting = undefined
    waiting?.()
  }
}

/** What a flow reads from, and how it is fed. `push` gives false until `resume` is called. */
interface Inlet {
  source: object
  push(chunk: unknown): boolean
  end(): void
}

// A flow that has ended, well or not, has no use for more, and its own outcome is the one to report.
function byteInlet(resume: () => void): Inlet {
  const source = new Readable({ read: resume }).on('close', resume)
  return { source, push: (chunk) => source.destroyed || source.push(chunk), end: () => source.push(null) }
}

/** Rows go straight into their batch: a stream in between would cost as much as the rest of their way. */
function rowInlet(resume: () => void): Inlet {
  const source = new Gatherer(new ObjectPile(), { resume, stop: resume })
  function push(row: unknown): boolean {
    try {
      return source.add(row)
    } catch (error) {
      source.end({ error })
      return true
    }
  }
  return { source, push, end: () => source.end() }
}

/** A flow as a `Duplex`, for `stream.pipeline`. It takes and gives objects, or with `format` bytes. */
export function transform<Row = AnyRow>(
  build: Build<Row, AnyOptions>,
  options: TransformOptions & OwnParts & AnyOptions,
): Duplex
export function transform<Row = AnyRow>(build: Build<Row, unknown>, options?: TransformOptions): Duplex
export function transform<Row>(build: Build<Row, AnyOptions>, options: TransformOptions = {}): Duplex {
  const { name, errors, delivery, connections, use, format, outputFormat = format, signal, ...rest } = options
  const { params, drainTimeout, threads, chunkBytes, metrics, console, onProgress, onLog, ...sourceOptions } = rest
  const runOptions = { params, drainTimeout, threads, chunkBytes, metrics, console, onProgress, onLog }
  const [inlet, outlet] = [new Valve(), new Valve()]
  const input = (format || options.layout ? byteInlet : rowInlet)(() => inlet.open())
  const output = new Writable({
    objectMode: !outputFormat,
    write: (chunk, _encoding, done) => outlet.pass(duplex.push(chunk), done),
  })
  const duplex = new Duplex({
    writableObjectMode: !format,
    readableObjectMode: !outputFormat,
    write: (chunk, _encoding, done) => inlet.pass(input.push(chunk), done),
    final(done) {
      input.end()
      done()
    },
    read: () => outlet.open(),
    destroy(error, done) {
      stop.abort()
      ended.then(() => done(error))
    },
  })

  const stop = new AbortController()
  const source = new Flow(name, { errors, delivery, connections, use }).from<Row>(input.source as Readable, {
    ...sourceOptions,
    ...(format && { format }),
  })
  const port = build(source)
  if (typeof port?.to !== 'function') throw new TypeError('the function of a transform must return the rows to give')
  const built = port.to(output, outputFormat ? { format: outputFormat } : {})
  signal?.addEventListener('abort', () => stop.abort(signal.reason), { signal: stop.signal })
  if (signal?.aborted) stop.abort(signal.reason)
  const ended = built.run({ ...runOptions, signal: stop.signal }).then(
    () => void duplex.push(null),
    (error) => void duplex.destroy(error),
  )
  return duplex
}

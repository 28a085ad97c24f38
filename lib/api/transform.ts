import type { Duplex, Readable, Writable } from 'node:stream'
import type { Row as AnyRow } from '../data/objects.js'
import type { SourceOptions } from './end-options.js'
import { Flow } from './flow.js'
import { FlowDuplex } from './flow-duplex.js'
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
  const stop = new AbortController()
  const duplex = new FlowDuplex({ in: Boolean(format || options.layout), out: Boolean(outputFormat) }, () => {
    stop.abort()
    return ended
  })
  const source = new Flow(name, { errors, delivery, connections, use }).from<Row>(duplex.source as Readable, {
    ...sourceOptions,
    ...(format && { format }),
  })
  const port = build(source)
  if (typeof port?.to !== 'function') throw new TypeError('the function of a transform must return the rows to give')
  const built = port.to(duplex.sink as Writable, outputFormat ? { format: outputFormat } : { retryFor: 0 })
  signal?.addEventListener('abort', () => stop.abort(signal.reason), { signal: stop.signal })
  if (signal?.aborted) stop.abort(signal.reason)
  const ended = built.run({ ...runOptions, signal: stop.signal }).then(
    () => void duplex.push(null),
    (error) => void duplex.destroy(error),
  )
  return duplex
}

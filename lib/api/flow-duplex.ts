import { Duplex, Readable, Writable } from 'node:stream'
import { Gatherer } from '../component/gather.js'
import { ObjectPile, type Piled } from '../component/object-pile.js'

type Done = (error?: Error | null) => void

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

/**
 * The stream around a flow, which reads what is written here from `source`, and gives what is read here to `sink`.
 * Objects pass through no stream of their own on either side, since each would cost as much as a stage.
 */
export class FlowDuplex extends Duplex {
  readonly source: Readable | Gatherer<unknown, Piled>
  readonly sink: Writable | ((rows: unknown[]) => Promise<void>)
  private readonly inlet = new Valve()
  private readonly outlet = new Valve()

  /** `stop` ends the flow, and resolves once it has. */
  constructor(
    bytes: { in: boolean; out: boolean },
    private readonly stop: () => Promise<void>,
  ) {
    super({ writableObjectMode: !bytes.in, readableObjectMode: !bytes.out })
    const resume = () => this.inlet.open()
    this.source = bytes.in
      ? new Readable({ read: resume }).on('close', resume)
      : new Gatherer(new ObjectPile(), { resume, stop: resume })
    this.sink = bytes.out
      ? new Writable({ write: (chunk, _encoding, done) => this.give([chunk], done) })
      : (rows) => new Promise((resolve) => this.give(rows, resolve))
  }

  /** While nothing waits and no callback is asked for, there is nothing for `Writable` to keep track of. */
  override write(chunk: unknown, encoding?: BufferEncoding | Done, done?: Done): boolean {
    const { source } = this
    const isPlain = chunk !== null && encoding === undefined && done === undefined
    const isIdle = this.writable && this.writableLength === 0 && this.writableCorked === 0
    if (!(isPlain && isIdle && source instanceof Gatherer && source.hasRoom)) {
      return super.write(chunk, encoding as BufferEncoding, done)
    }
    this.feed(chunk)
    return true
  }

  override _write(chunk: unknown, _encoding: string, done: Done): void {
    this.inlet.pass(this.feed(chunk), done)
  }

  override _final(done: Done): void {
    if (this.source instanceof Gatherer) this.source.end()
    else this.source.push(null)
    done()
  }

  override _read(): void {
    this.outlet.open()
  }

  override _destroy(error: Error | null, done: Done): void {
    this.stop().then(() => done(error))
    this.outlet.open()
  }

  /** Gives whether there is room for more. A flow that has ended ignores it: its own outcome is the one to report. */
  private feed(chunk: unknown): boolean {
    const { source } = this
    if (!(source instanceof Gatherer)) return source.destroyed || source.push(chunk)
    try {
      return source.add(chunk)
    } catch (error) {
      source.end({ error })
      return true
    }
  }

  private give(chunks: unknown[], done: () => void): void {
    let hasRoom = true
    for (let i = 0; i < chunks.length && !this.destroyed; i++) hasRoom = this.push(chunks[i])
    this.outlet.pass(hasRoom || this.destroyed, done)
  }
}

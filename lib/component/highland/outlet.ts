import { type Readable, Stream } from 'node:stream'
import { type HighlandStream, highlandLibrary, type Innards, isHighland } from './library.js'

type Method = (this: HighlandStream, ...given: unknown[]) => unknown

/**
 * Highland never tells a source that its readers have finished, as they have after `take(3)`. So the streams that are
 * made from one of ours are followed, and `release` is called once every branch has ended.
 */
class Branches {
  private readonly children = new WeakMap<object, object[]>()
  private readonly ended = new WeakSet<object>()
  private readonly methods: object
  /** `pull` takes one value through a stream that never ends, and is no branch. */
  private pulling = false

  constructor(
    private readonly root: HighlandStream,
    private readonly release: () => void,
  ) {
    const base = Object.getPrototypeOf(root) as Record<string, Method>
    const names = Object.keys(base).filter((name) => !/^(_|write$|pause$|resume$)/.test(name))
    const wrapped = names.map((name) => [name, this.following(name, base[name])])
    this.methods = Object.assign(Object.create(base), Object.fromEntries(wrapped))
    this.follow(root)
  }

  private following(name: string, method: Method): Method {
    const branches = this
    return function (...given) {
      const isBranch = !branches.pulling
      branches.pulling = name === 'pull'
      const made = method.apply(this, given)
      if (isBranch && (isHighland(made) || made instanceof Stream)) branches.adopt(this, made)
      // What `pipe` writes through is held up for good once the target has gone.
      if (name === 'pipe') (made as Stream).once('close', () => branches.end(this))
      return made
    }
  }

  private adopt(parent: object, child: object): void {
    if (this.children.has(child) || (!isHighland(child) && !('read' in child))) return
    this.children.get(parent)?.push(child)
    this.follow(child)
  }

  private follow(stream: object): void {
    this.children.set(stream, [])
    if (isHighland(stream)) {
      Object.setPrototypeOf(stream, this.methods)
      ;(stream as Innards)._destructors.push(() => this.end(stream))
    } else (stream as Stream).once('close', () => this.end(stream))
  }

  private end(stream: object): void {
    this.ended.add(stream)
    // The code that a branch's end calls may still start another.
    setImmediate(() => this.isWanted(this.root) || this.release())
  }

  private isWanted(stream: object): boolean {
    const children = this.children.get(stream) ?? []
    return !this.ended.has(stream) && (children.length === 0 || children.some((child) => this.isWanted(child)))
  }
}

/** A Highland stream of a `Readable`'s objects. A failure is its last value, and leaving it destroys the `Readable`. */
export function highlandOf<Row>(readable: Readable): HighlandStream<Row> {
  const highland = highlandLibrary()
  const rows = readable[Symbol.asyncIterator]()
  const stream = highland<Row>((push, next) => {
    const unlessEnded =
      <T>(work: (given: T) => void) =>
      (given: T) =>
        (stream as unknown as Innards).ended || work(given)
    rows.next().then(
      unlessEnded(({ done, value }) => {
        push(null, done ? highland.nil : value)
        if (!done && !(stream as unknown as Innards).ended) next()
      }),
      unlessEnded((error: Error) => {
        push(error)
        stream.end()
      }),
    )
  })
  new Branches(stream as HighlandStream, () => readable.destroy())
  return stream
}

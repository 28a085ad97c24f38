import { Readable } from 'node:stream'
import { copyBytes } from '../data/byte-writer.js'
import { Fault } from './errors.js'
import { gather, type Pile } from './gather.js'

const GATHERED_BYTES = 1 << 20
const STREAMED_BYTES = 1 << 18

/** Bytes that are read into the caller's buffer, which lets a file go from the kernel to a chunk with no copy. */
export interface ByteReader {
  /** Waits for at least one byte, and gives the count; 0 is the end. */
  read(into: Uint8Array): Promise<number>
  /** Also ends a pending read. */
  close(): Promise<void>
  /** For a file: reads from any place, and gives the count. It leaves the place of `read` alone. */
  readAt?: ((into: Uint8Array, position: number) => number) | undefined
}

/** A whole input, for a format whose index is at its end. */
export interface ByteFile {
  size: number
  /** Throws if the input has no such bytes. */
  slice(start: number, end: number): Uint8Array
}

export interface DiskFile extends ByteFile {
  /** As `slice`, but into the caller's buffer. */
  fill(into: Uint8Array, start: number): void
}

function bytesOf(piece: unknown): Uint8Array {
  if (piece instanceof Uint8Array) return piece
  if (typeof piece === 'string') return Buffer.from(piece)
  throw new Fault('a source with a format must give bytes or strings', { hint: 'Leave out format to read objects.' })
}

class BytePile implements Pile<unknown, unknown[]> {
  private pieces: unknown[] = []
  private weight = 0

  constructor(private readonly copies: boolean) {}

  get size(): number {
    return this.pieces.length
  }

  get isFull(): boolean {
    return this.weight >= GATHERED_BYTES
  }

  add(piece: unknown): void {
    this.weight += (piece as string | undefined)?.length || 1
    this.pieces.push(this.copies && piece instanceof Uint8Array ? Buffer.from(piece) : piece)
  }

  take(): unknown[] {
    this.weight = 0
    return this.pieces.splice(0)
  }
}

export function readerOfStream(stream: AsyncIterable<unknown>): ByteReader {
  // A stream gives its bytes away, but a generator may fill one buffer again and again.
  const gatherer = gather(stream, new BytePile(!(stream instanceof Readable)))
  let pieces: Uint8Array[] = []
  let next = 0
  return {
    async read(into) {
      while (next === pieces.length) {
        const group = await gatherer.next()
        if (!group) return 0
        pieces = group.map(bytesOf).filter((piece) => piece.length > 0)
        next = 0
      }
      let filled = 0
      while (next < pieces.length && filled < into.length) {
        const part = pieces[next].subarray(0, into.length - filled)
        copyBytes(part, into, filled)
        filled += part.length
        if (part.length === pieces[next].length) next++
        else pieces[next] = pieces[next].subarray(part.length)
      }
      return filled
    },
    close: () => gatherer.close(),
  }
}

export function streamOfReader(reader: ByteReader): Readable {
  const buffer = Buffer.allocUnsafeSlow(STREAMED_BYTES)
  return new Readable({
    read() {
      reader.read(buffer).then(
        (count) => this.push(count > 0 ? Buffer.from(buffer.subarray(0, count)) : null),
        (error) => this.destroy(error),
      )
    },
    destroy(error, done) {
      reader.close().then(() => done(error), done)
    },
  })
}

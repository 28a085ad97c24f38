import type { Lookahead } from '../component/lookahead.js'
import { copyBytes } from '../data/byte-writer.js'

/** A chunk's buffer has this many times its size after it, for what it is encoded to. Unused pages cost nothing. */
const OUTPUT_FACTOR = 4
/** A chunk that its format has cut may be compressed, so its size says little about that of its output. */
const WHOLE_OUTPUT_FACTOR = 16
/** Past this many times the usual size, a chunk is too rare for its buffer to be worth keeping. */
const LARGEST_SHARED = 8

/**
 * Buffers that all threads share, used again once their chunk's output is written. They are never transferred instead,
 * since one transfer makes V8 check every later access to any typed array, which costs a tenth of the speed.
 */
export class ChunkBuffers {
  private readonly free: ArrayBufferLike[] = []

  constructor(private readonly chunkBytes: number) {}

  take(size = this.chunkBytes): Uint8Array {
    if (size > LARGEST_SHARED * this.chunkBytes) return new Uint8Array(size)
    if (size > 2 * this.chunkBytes) return this.takeWhole(size)
    return new Uint8Array(this.free.pop() ?? new SharedArrayBuffer((1 + OUTPUT_FACTOR) * this.chunkBytes), 0, size)
  }

  /** For a chunk of any size. Buffers grow by doubling, so few turn out too small to use again. */
  takeWhole(size: number): Uint8Array {
    const capacity = 2 ** Math.ceil(Math.log2(size + WHOLE_OUTPUT_FACTOR * this.chunkBytes))
    const free = this.free.pop()
    return new Uint8Array(free && free.byteLength >= capacity ? free : new SharedArrayBuffer(capacity), 0, size)
  }

  /** Takes back only its own. */
  recycle({ buffer }: Uint8Array): void {
    if (buffer instanceof SharedArrayBuffer) this.free.push(buffer)
  }
}

/** The part of a chunk's buffer that its output may go into. */
export const roomAfter = ({ buffer, byteOffset, length }: Uint8Array): Uint8Array | undefined =>
  buffer instanceof SharedArrayBuffer ? new Uint8Array(buffer, byteOffset + length) : undefined

/**
 * Reads bytes in chunks that end where `cut` guesses that a record does. Each has a buffer to itself.
 * The last may be empty.
 */
export async function* readChunks(
  reader: Lookahead,
  cut: (bytes: Uint8Array) => number,
  buffers: ChunkBuffers,
): AsyncGenerator<{ bytes: Uint8Array; last: boolean }> {
  let buffer = buffers.take()
  let filled = 0
  for (let last = false; !last; ) {
    const count = await reader.read(buffer.subarray(filled))
    filled += count
    last = count === 0 || reader.isSpent
    const length = last ? filled : cut(buffer.subarray(0, filled)) || (filled === buffer.length ? filled : 0)
    if (length === 0 && !last) continue

    const bytes = buffer.subarray(0, length)
    const next = buffers.take()
    copyBytes(buffer.subarray(length, filled), next)
    buffer = next
    filled -= length
    if (last) buffers.recycle(buffer)
    yield { bytes, last }
  }
}

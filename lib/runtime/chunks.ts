import type { ByteReader } from '../component/byte-reader.js'

/** Buffers of one size, used again once nothing refers to them. */
export class ChunkBuffers {
  private readonly free: ArrayBufferLike[] = []

  constructor(readonly chunkBytes: number) {}

  take(): Uint8Array {
    return new Uint8Array(this.free.pop() ?? Buffer.allocUnsafeSlow(this.chunkBytes).buffer)
  }

  recycle({ buffer }: Uint8Array): void {
    if (buffer.byteLength === this.chunkBytes) this.free.push(buffer)
  }
}

/**
 * Reads bytes in chunks that end where `cut` guesses that a record does. Each chunk has its buffer to itself, so it
 * can move to another thread. The last may be empty.
 */
export async function* readChunks(
  reader: ByteReader,
  cut: (bytes: Uint8Array) => number,
  buffers: ChunkBuffers,
): AsyncGenerator<{ bytes: Uint8Array; last: boolean }> {
  let buffer = buffers.take()
  let filled = 0
  for (let last = false; !last; ) {
    const count = await reader.read(buffer.subarray(filled))
    filled += count
    last = count === 0
    const length = last ? filled : cut(buffer.subarray(0, filled)) || (filled === buffer.length ? filled : 0)
    if (length === 0 && !last) continue

    // A short chunk is copied out, as it would hold a whole buffer for as long as its rows live.
    const isShort = 4 * length < buffer.length
    const bytes = isShort ? buffer.slice(0, length) : buffer.subarray(0, length)
    const next = isShort ? buffer : buffers.take()
    next.set(buffer.subarray(length, filled))
    buffer = next
    filled -= length
    if (last) buffers.recycle(buffer)
    yield { bytes, last }
  }
}

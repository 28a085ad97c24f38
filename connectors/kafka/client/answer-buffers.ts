// Every 64 MiB of new buffers costs a full garbage collection, so those of large answers are used again.

const LARGE_ANSWER = 1 << 20
/** Room for a fetch's answer. */
const BUFFER_BYTES = 5 << 20
const MOST_KEPT = 4

const free: ArrayBufferLike[] = []

export function answerBuffer(size: number): Buffer {
  if (size < LARGE_ANSWER || size > BUFFER_BYTES) return Buffer.allocUnsafe(size)
  return Buffer.from(free.pop() ?? Buffer.allocUnsafeSlow(BUFFER_BYTES).buffer, 0, size)
}

/** Counts what still refers to each answer, and frees its buffer with the last. One that is never let go is garbage. */
export class AnswerUses {
  private readonly uses = new WeakMap<ArrayBufferLike, number>()

  hold({ buffer }: Uint8Array): void {
    this.uses.set(buffer, (this.uses.get(buffer) ?? 0) + 1)
  }

  letGo({ buffer }: Uint8Array): void {
    const uses = (this.uses.get(buffer) as number) - 1
    this.uses.set(buffer, uses)
    if (uses === 0 && buffer.byteLength === BUFFER_BYTES && free.length < MOST_KEPT) free.push(buffer)
  }
}

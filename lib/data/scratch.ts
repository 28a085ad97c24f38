// Typed arrays for the work on one chunk. They are fresh and left to the garbage collector, except inside
// `withScratch`, where they come from one arena: that spares the page faults and keeps memory flat.

const ARENA_BYTES = 16 << 20

let arena: ArrayBuffer | undefined
/** Bytes of the arena in use, or -1 outside `withScratch`. */
let used = -1

/** What is left of the room for results that outlive the work. */
let outlet: Uint8Array | undefined

/** Runs synchronous work that keeps none of the arrays from `allocate`. Its encoded output goes into `room`. */
export function withScratch<T>(work: () => T, room?: Uint8Array): T {
  const [usedBefore, outletBefore] = [used, outlet]
  arena ??= new ArrayBuffer(ARENA_BYTES)
  used = Math.max(used, 0)
  outlet = room
  try {
    return work()
  } finally {
    used = usedBefore
    outlet = outletBefore
  }
}

/** Gives a function that frees the scratch arrays made from now on, so that the next ones are still in the cache. */
export function markScratch(): () => void {
  const mark = used
  return () => {
    if (mark >= 0 && used >= 0) used = mark
  }
}

/** Part of an array that will be reused for the next chunk: the array itself for scratch work, and else a copy. */
export const borrow = (array: Int32Array, length: number): Int32Array =>
  used < 0 ? array.slice(0, length) : array.subarray(0, length)

/** Bytes that may be kept until they have been written. Their contents are arbitrary. */
export function allocateOutput(length: number): Uint8Array {
  if (!outlet || outlet.length < length) return new Uint8Array(Buffer.allocUnsafeSlow(length).buffer)
  const bytes = outlet.subarray(0, length)
  outlet = outlet.subarray(length)
  return bytes
}

/** Whether an array lasts as long as those of `allocateOutput`. So do the bytes of a chunk that has room after it. */
export const lasts = ({ buffer }: ArrayBufferView): boolean => buffer === outlet?.buffer

interface ArrayKind<T> {
  BYTES_PER_ELEMENT: number
  new (length: number): T
  new (buffer: ArrayBuffer, offset: number, length: number): T
}

/** An array whose contents are arbitrary until written. */
export function allocate<T>(Kind: ArrayKind<T>, length: number): T {
  const end = used + Math.ceil((length * Kind.BYTES_PER_ELEMENT) / 8) * 8
  if (used < 0 || !arena || end > ARENA_BYTES) return new Kind(length)
  const array = new Kind(arena, used, length)
  used = end
  return array
}

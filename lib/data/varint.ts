// Signed numbers as records hold them: the sign in the lowest bit, then seven bits to a byte.

const SMALL = 2 ** 30

const isSmall = (value: number): boolean => value < SMALL && value >= -SMALL

export function varintSize(value: number): number {
  if (isSmall(value)) return ((38 - Math.clz32(((value << 1) ^ (value >> 31)) | 1)) / 7) | 0
  let size = 1
  for (let rest = Math.floor((value < 0 ? -value - 1 : value) / 64); rest > 0; rest = Math.floor(rest / 128)) size++
  return size
}

/** Returns where the number ends. */
export function putVarint(bytes: Uint8Array, start: number, value: number): number {
  if (!isSmall(value)) return putLarge(bytes, start, value)
  let at = start
  let rest = (value << 1) ^ (value >> 31)
  for (; rest > 0x7f; rest >>= 7) bytes[at++] = rest | 0x80
  bytes[at] = rest
  return at + 1
}

/** The sign is kept apart, since doubling a large number would round it. */
function putLarge(bytes: Uint8Array, start: number, value: number): number {
  const magnitude = value < 0 ? -value - 1 : value
  let at = start
  bytes[at++] = 0x80 | ((magnitude % 64) << 1) | (value < 0 ? 1 : 0)
  let rest = Math.floor(magnitude / 64)
  for (; rest > 0x7f; rest = Math.floor(rest / 128)) bytes[at++] = (rest % 128) | 0x80
  bytes[at] = rest
  return at + 1
}

/** Reads on from `at`. Past the end of the bytes it sees zeros, so callers check where it has got to. */
export class VarintReader {
  at = 0

  constructor(readonly bytes: Uint8Array) {}

  next(): number {
    const { bytes, at } = this
    const first = bytes[at] | 0
    if (first < 0x80) {
      this.at = at + 1
      return (first >> 1) ^ -(first & 1)
    }
    const second = bytes[at + 1] | 0
    if (second >= 0x80) return this.nextLong(first)
    this.at = at + 2
    return (((first & 0x7f) | (second << 7)) >> 1) ^ -(first & 1)
  }

  private nextLong(first: number): number {
    let magnitude = (first & 0x7f) >> 1
    this.at++
    for (let weight = 64; weight < 2 ** 64; weight *= 128) {
      const byte = this.bytes[this.at++] | 0
      magnitude += (byte & 0x7f) * weight
      if (byte < 0x80) return first & 1 ? -magnitude - 1 : magnitude
    }
    throw new Error('a number in it never ends')
  }

  /** Steps over a length and that many bytes, which must end by `end`. Returns the length, which is -1 for null. */
  skipField(end: number): number {
    const length = this.next()
    if (length < -1 || Math.max(length, 0) > end - this.at) throw new Error('a field runs past the end of its record')
    if (length > 0) this.at += length | 0
    return length | 0
  }
}

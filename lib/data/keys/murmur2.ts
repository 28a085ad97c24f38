const SEED = 0x9747b28c
const MIXER = 0x5bd1e995

/** The 32-bit MurmurHash2 of part of `bytes`, seeded and signed as in Kafka's Java client. */
export function murmur2(bytes: Uint8Array, start: number, end: number): number {
  let hash = SEED ^ (end - start)
  let at = start
  for (; at + 4 <= end; at += 4) {
    const word = Math.imul(bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24), MIXER)
    hash = Math.imul(hash, MIXER) ^ Math.imul(word ^ (word >>> 24), MIXER)
  }
  if (at + 2 < end) hash ^= bytes[at + 2] << 16
  if (at + 1 < end) hash ^= bytes[at + 1] << 8
  if (at < end) hash = Math.imul(hash ^ bytes[at], MIXER)
  hash = Math.imul(hash ^ (hash >>> 13), MIXER)
  return hash ^ (hash >>> 15)
}

/** The partition, out of `count`, that Kafka's Java client chooses for a key. */
export const partitionOfKey = (bytes: Uint8Array, start: number, end: number, count: number): number =>
  (murmur2(bytes, start, end) & 0x7fffffff) % count

/** A power of two. */
export const PREFETCHED_ROWS = 256
/** A smaller array stays in the cache anyway. */
const LARGE_ARRAY = 1 << 14

/** Storing what was read keeps the compiler from dropping the reads. */
const fetched = new Float64Array(PREFETCHED_ROWS)

/** Reads the groups of the next rows. A loop this short waits for many fetches at once, and a longer one for each. */
export function prefetch(state: Float64Array, stride: number, groups: Int32Array, from: number): void {
  const count = state.length < LARGE_ARRAY ? 0 : Math.min(PREFETCHED_ROWS, groups.length - from)
  for (let i = 0; i < count; i++) fetched[i] = state[Math.imul(groups[from + i], stride)]
}

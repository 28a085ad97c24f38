import { allocate } from '../../lib/data/scratch.js'

/** A key's number and one of its words must fit in a float together. */
export const MOST_ORDERED_KEYS = 1 << 16
/** For fewer keys than this, a call into the native sort costs more than it saves. */
const FEW = 24

function sortRange(entries: Float64Array, start: number, end: number): void {
  let sorted = start + 1
  while (sorted < end && entries[sorted - 1] < entries[sorted]) sorted++
  if (end - sorted > FEW) entries.subarray(start, end).sort()
  else {
    for (; sorted < end; sorted++) {
      const entry = entries[sorted]
      let at = sorted
      for (; at > start && entries[at - 1] > entry; at--) entries[at] = entries[at - 1]
      entries[at] = entry
    }
  }
}

/**
 * Gives the numbers of some keys in the keys' order, with equal ones in their own. It sorts by the first word, then
 * sorts each run of ties by the next, so that the native sort of floats does the comparing.
 */
export function orderOfKeys(keys: DataView, bounds: Int32Array): Int32Array {
  const count = bounds.length - 1
  const order = allocate(Int32Array, count)
  const entries = allocate(Float64Array, count)
  for (let i = 0; i < count; i++) order[i] = i

  /** Triples of a range of `order` and how many bytes its keys are known to share. */
  const open = [0, count, 0]
  while (open.length > 0) {
    const [shared, end, start] = [open.pop(), open.pop(), open.pop()] as number[]
    for (let i = start; i < end; i++) {
      entries[i] = keys.getUint32(bounds[order[i]] + shared) * MOST_ORDERED_KEYS + order[i]
    }
    sortRange(entries, start, end)
    for (let i = start; i < end; i++) order[i] = entries[i] & (MOST_ORDERED_KEYS - 1)
    for (let first = start, next = start + 1; first < end; first = next++) {
      while (next < end && entries[next] - order[next] === entries[first] - order[first]) next++
      // No key is the start of another, so if one of the ties ends here they all do.
      const goesOn = bounds[order[first] + 1] - bounds[order[first]] > shared + 4
      if (next - first > 1 && goesOn) open.push(first, next, shared + 4)
    }
  }
  return order
}

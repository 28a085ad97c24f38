// Padding differs from cell to cell, so a loop over its bytes mispredicts. These take four at a time.

import type { Declared } from '../../../lib/data/declared/declared.js'
import { SPACE } from '../csv/syntax.js'

export type Trim = NonNullable<Declared['trim']>

const FOUR_SPACES = 0x20202020
/** Old DOS programs end a file with it. */
const END_OF_FILE = 0x1a

/** Where the spaces at `start` end, which is `end` at the latest. */
function spacesFrom(view: DataView, start: number, end: number): number {
  let at = start
  for (; ((at + 4) | 0) <= end; at = (at + 4) | 0) {
    const others = view.getInt32(at, false) ^ FOUR_SPACES
    if (others !== 0) return (at + (Math.clz32(others) >> 3)) | 0
  }
  while (at < end && view.getUint8(at) === SPACE) at++
  return at
}

/** Where the spaces before `end` start, which is `start` at the earliest. */
function spacesUpTo(view: DataView, start: number, end: number): number {
  let at = end
  for (; ((at - 4) | 0) >= start; at = (at - 4) | 0) {
    const others = view.getInt32((at - 4) | 0, true) ^ FOUR_SPACES
    if (others !== 0) return (at - (Math.clz32(others) >> 3)) | 0
  }
  while (at > start && view.getUint8(at - 1) === SPACE) at--
  return at
}

/** Turns each row's start and end of one field into the position before its text, and the one after. */
export function trimField(view: DataView, bounds: Int32Array, offset: number, stride: number, trim: Trim): void {
  const [trimsLeft, trimsRight] = [trim === 'left' || trim === 'both', trim === 'right' || trim === 'both']
  for (let slot = offset | 0; slot < bounds.length; slot = (slot + stride) | 0) {
    const start = bounds[slot]
    const end = trimsRight ? spacesUpTo(view, start, bounds[(slot + 1) | 0]) : bounds[(slot + 1) | 0]
    bounds[slot] = ((trimsLeft ? spacesFrom(view, start, end) : start) - 1) | 0
    bounds[(slot + 1) | 0] = end
  }
}

export function isBlank(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] !== SPACE && bytes[at] !== END_OF_FILE) return false
  return true
}

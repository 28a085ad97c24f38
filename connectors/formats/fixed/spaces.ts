// Padding differs from cell to cell, so a loop over its bytes mispredicts. These take four at a time.

import { SPACE } from '../csv/syntax.js'

const FOUR_SPACES = 0x20202020
/** Old DOS programs end a file with it. */
const END_OF_FILE = 0x1a

/** Where the spaces at `start` end, which is `end` at the latest. */
export function spacesFrom(view: DataView, start: number, end: number): number {
  let at = start
  for (; ((at + 4) | 0) <= end; at = (at + 4) | 0) {
    const others = view.getInt32(at, false) ^ FOUR_SPACES
    if (others !== 0) return (at + (Math.clz32(others) >> 3)) | 0
  }
  while (at < end && view.getUint8(at) === SPACE) at++
  return at
}

/** Where the spaces before `end` start, which is `start` at the earliest. */
export function spacesUpTo(view: DataView, start: number, end: number): number {
  let at = end
  for (; ((at - 4) | 0) >= start; at = (at - 4) | 0) {
    const others = view.getInt32((at - 4) | 0, true) ^ FOUR_SPACES
    if (others !== 0) return (at - (Math.clz32(others) >> 3)) | 0
  }
  while (at > start && view.getUint8(at - 1) === SPACE) at--
  return at
}

export function isBlank(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] !== SPACE && bytes[at] !== END_OF_FILE) return false
  return true
}

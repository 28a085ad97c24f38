// Growing, sharing and searching typed arrays.

import { copyBytes } from './byte-writer.js'

type Integers = Uint8Array | Int32Array

/** The array itself if it has `length` items, and else a copy at least twice as long whose new items are `filler`. */
export function grown<T extends Integers | Uint16Array | Float64Array>(array: T, length: number, filler = 0): T {
  if (length <= array.length) return array
  const longer = new (array.constructor as new (length: number) => T)(Math.max(length, 2 * array.length))
  longer.set(array)
  if (filler !== 0) longer.fill(filler, array.length)
  return longer
}

export const sharedInts = (length: number): Int32Array => new Int32Array(new SharedArrayBuffer(4 * length))

/** An array that every thread can read: a copy, unless it is one already. */
export function toShared<T extends Integers>(array: T): T {
  const { buffer, byteOffset, byteLength } = array
  if (buffer instanceof SharedArrayBuffer) return array
  const shared = new SharedArrayBuffer(byteLength)
  copyBytes(new Uint8Array(buffer, byteOffset, byteLength), new Uint8Array(shared))
  return new (array.constructor as new (buffer: SharedArrayBuffer) => T)(shared)
}

/** Whether `part` lies in `bytes` at a position. The caller sees to it that it fits. */
export function hasAt(bytes: Uint8Array, at: number, part: Uint8Array): boolean {
  for (let i = 0; i < part.length; i++) if (bytes[at + i] !== part[i]) return false
  return true
}

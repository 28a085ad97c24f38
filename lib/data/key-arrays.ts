// The arrays that tables of keys, and what goes with them, are kept in.

import { copyBytes } from './byte-writer.js'

type Integers = Uint8Array | Int32Array

/** A longer copy of an array, filled up with zeros. */
export function grown<T extends Integers>(old: T, length: number): T {
  const array = new (old.constructor as new (length: number) => T)(length)
  array.set(old)
  return array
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

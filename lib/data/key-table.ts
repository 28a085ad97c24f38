import { copyBytes, viewOf } from './byte-writer.js'
import type { Keys } from './key.js'
import { allocate } from './scratch.js'
import type { Rows } from './vector.js'

/** What `find` gives for a key that is not in the table. */
export const ABSENT = -1

const FIRST_SLOTS = 1 << 8
/** The share of slots that may be taken, which keeps runs of taken ones short. */
const MOST_LOAD = 5 / 8
const MOST_BYTES = 2 ** 31 - 1
/** Spreads hashes that share their low bits, as those of one partition do. */
const GOLDEN_RATIO = 0x9e3779b1 | 0

/** A table as plain data, which can cross threads. */
export interface KeyTableData {
  size: number
  /** Pairs of a hash and one more than its key's id, with 0 for a free slot. */
  slots: Int32Array
  /** The key with an id runs from `bounds[id]` up to `bounds[id + 1]`. */
  bounds: Int32Array
  bytes: Uint8Array
}

const emptyTable = (): KeyTableData => ({
  size: 0,
  slots: new Int32Array(2 * FIRST_SLOTS),
  bounds: new Int32Array(FIRST_SLOTS),
  bytes: new Uint8Array(8 * FIRST_SLOTS),
})

/** An empty table that `share` need not copy, as long as it gets no more keys and bytes than these. */
export const sharedRoomFor = (keys: number, keyBytes: number): KeyTableData => ({
  size: 0,
  slots: sharedInts(2 * 2 ** Math.ceil(Math.log2(Math.max(FIRST_SLOTS, keys / MOST_LOAD)))),
  bounds: sharedInts(keys + 2),
  bytes: new Uint8Array(new SharedArrayBuffer(Math.min(keyBytes, MOST_BYTES))),
})

/** Numbers distinct keys from 0, in the order that they are added. A null is a key like any other. */
export class KeyTable {
  /** See `Cell.specimen`. */
  static readonly specimen = new KeyTable()

  /** The number of keys, and so the next id. */
  size: number

  private slots: Int32Array
  private bounds: Int32Array
  private bytes: Uint8Array
  private view: DataView

  /** A table made from what `share` gave is only for finding keys. */
  constructor({ size, slots, bounds, bytes } = emptyTable()) {
    this.size = size
    this.slots = slots
    this.bounds = bounds
    this.bytes = bytes
    this.view = viewOf(bytes)
  }

  /** The memory that the table holds. */
  get byteLength(): number {
    return this.slots.byteLength + this.bounds.byteLength + this.bytes.byteLength
  }

  /** Gives the id of each row's key, by row number, adding those that are new. */
  add(keys: Keys, rows: Rows): Int32Array {
    const ids = allocate(Int32Array, keys.hashes.length)
    const view = viewOf(keys.bytes)
    for (let i = 0; i < rows.length; i++) {
      const slot = this.slotOf(keys, view, rows[i])
      const id = this.slots[slot + 1] - 1
      ids[rows[i]] = id === ABSENT ? this.insert(slot, keys, rows[i]) : id
    }
    return ids
  }

  /** Gives the id of each row's key, or `ABSENT`, by row number. */
  find(keys: Keys, rows: Rows): Int32Array {
    const ids = allocate(Int32Array, keys.hashes.length)
    const view = viewOf(keys.bytes)
    for (let i = 0; i < rows.length; i++) ids[rows[i]] = this.slots[this.slotOf(keys, view, rows[i]) + 1] - 1
    return ids
  }

  /** The table on SharedArrayBuffers, for other threads to find keys in. */
  share(): KeyTableData {
    const { size, slots, bounds, bytes } = this
    return {
      size,
      slots: toShared(slots),
      bounds: toShared(bounds.subarray(0, size + 1)),
      bytes: toShared(bytes.subarray(0, bounds[size])),
    }
  }

  /** Where a row's key is in `slots`, or else the free slot where it belongs. */
  private slotOf(keys: Keys, view: DataView, row: number): number {
    const { slots } = this
    const hash = keys.hashes[row]
    for (let slot = homeOf(hash, slots); ; slot = (slot + 2) & (slots.length - 1)) {
      const id = slots[slot + 1] - 1
      if (id === ABSENT || (slots[slot] === hash && this.holds(id, view, keys.starts[row], keys.ends[row]))) return slot
    }
  }

  private holds(id: number, theirs: DataView, start: number, end: number): boolean {
    const ours = this.view
    const base = this.bounds[id]
    const length = (end - start) | 0
    if (this.bounds[id + 1] - base !== length) return false
    if (length < 4) {
      for (let i = 0; i < length; i++) if (ours.getUint8(base + i) !== theirs.getUint8(start + i)) return false
      return true
    }
    // The last word overlaps the one before it, which spares a loop over the odd bytes.
    const last = (length - 4) | 0
    for (let i = 0; i < last; i += 4) {
      if (ours.getInt32(base + i, true) !== theirs.getInt32(start + i, true)) return false
    }
    return ours.getInt32(base + last, true) === theirs.getInt32(start + last, true)
  }

  private insert(slot: number, keys: Keys, row: number): number {
    const id = this.size++
    const start = keys.starts[row]
    const length = keys.ends[row] - start
    const base = this.bounds[id]
    if (base + length > this.bytes.length) this.growBytes(base + length)
    if (this.size === this.bounds.length) this.growBounds()
    for (let i = 0; i < length; i++) this.bytes[base + i] = keys.bytes[start + i]
    this.bounds[id + 1] = base + length
    this.slots[slot] = keys.hashes[row]
    this.slots[slot + 1] = id + 1
    if (2 * this.size > MOST_LOAD * this.slots.length) this.slots = doubled(this.slots)
    return id
  }

  private growBytes(needed: number): void {
    if (needed > MOST_BYTES) throw new RangeError('the distinct keys take more than 2 GiB')
    const bytes = new Uint8Array(Math.min(2 * needed, MOST_BYTES))
    bytes.set(this.bytes)
    this.bytes = bytes
    this.view = viewOf(bytes)
  }

  private growBounds(): void {
    const bounds = new Int32Array(2 * this.bounds.length)
    bounds.set(this.bounds)
    this.bounds = bounds
  }
}

const homeOf = (hash: number, slots: Int32Array): number =>
  (Math.imul(hash, GOLDEN_RATIO) >>> (Math.clz32(slots.length) + 1)) & ~1

function doubled(old: Int32Array): Int32Array {
  const slots = new Int32Array(2 * old.length)
  for (let from = 0; from < old.length; from += 2) {
    if (old[from + 1] === 0) continue
    let slot = homeOf(old[from], slots)
    while (slots[slot + 1] !== 0) slot = (slot + 2) & (slots.length - 1)
    slots[slot] = old[from]
    slots[slot + 1] = old[from + 1]
  }
  return slots
}

export const sharedInts = (length: number): Int32Array => new Int32Array(new SharedArrayBuffer(4 * length))

/** An array that every thread can read: a copy, unless it is one already. */
export function toShared<T extends Uint8Array | Int32Array>(array: T): T {
  const { buffer, byteOffset, byteLength } = array
  if (buffer instanceof SharedArrayBuffer) return array
  const shared = new SharedArrayBuffer(byteLength)
  copyBytes(new Uint8Array(buffer, byteOffset, byteLength), new Uint8Array(shared))
  return new (array.constructor as new (buffer: SharedArrayBuffer) => T)(shared)
}

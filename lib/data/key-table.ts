import { viewOf } from './byte-writer.js'
import type { Keys } from './key.js'
import { grown, sharedInts, toShared } from './key-arrays.js'
import { allocate } from './scratch.js'
import type { Rows } from './vector.js'

/** What `find` gives for a key that is not in the table. */
export const ABSENT = -1

const FIRST_SLOTS = 1 << 9
/** The share of slots that may be taken, which keeps runs of taken ones short. */
const MOST_LOAD = 5 / 8
const MOST_BYTES = 2 ** 31 - 1

// A search costs what it must fetch from memory, so a slot has one more than its key's id, or 0, and two words that
// tell the key from others. A short key is all there, with its length in the last byte. A long one has its hash there.
const SLOT_WORDS = 3
const LONGEST_SHORT_KEY = 7
const LONG = 0x7f << 24

/** Rows are searched for in blocks: their words and home slots first, so that the processor fetches many at once. */
const BLOCK_ROWS = 256
const [lows, highs, homes, fetched] = Array.from({ length: 4 }, () => new Int32Array(BLOCK_ROWS))

/** A table as plain data, which can cross threads. */
export interface KeyTableData {
  size: number
  slots: Int32Array
  /** The key with an id runs from `bounds[id]` up to `bounds[id + 1]`. */
  bounds: Int32Array
  bytes: Uint8Array
}

const emptyTable = (): KeyTableData => ({
  size: 0,
  slots: new Int32Array(SLOT_WORDS * FIRST_SLOTS),
  bounds: new Int32Array(FIRST_SLOTS),
  bytes: new Uint8Array(FIRST_SLOTS),
})

/** An empty table that `share` need not copy, as long as it gets no more keys and bytes than these. */
export const sharedRoomFor = (keys: number, keyBytes: number): KeyTableData => ({
  size: 0,
  slots: sharedInts(SLOT_WORDS * 2 ** Math.ceil(Math.log2(Math.max(FIRST_SLOTS, (keys + BLOCK_ROWS) / MOST_LOAD)))),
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
  /** The number of slots is two to this power. */
  private bits: number
  private bounds: Int32Array
  private bytes: Uint8Array
  private view: DataView

  /** A table made from what `share` gave is only for finding keys. */
  constructor({ size, slots, bounds, bytes } = emptyTable()) {
    this.size = size
    this.slots = slots
    this.bits = 31 - Math.clz32(slots.length / SLOT_WORDS)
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
    return this.search(keys, rows, true)
  }

  /** Gives the id of each row's key, or `ABSENT`, by row number. */
  find(keys: Keys, rows: Rows): Int32Array {
    return this.search(keys, rows, false)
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

  private search(keys: Keys, rows: Rows, adds: boolean): Int32Array {
    const ids = allocate(Int32Array, keys.hashes.length)
    const view = viewOf(keys.bytes)
    for (let from = 0; from < rows.length; from += BLOCK_ROWS) {
      const count = Math.min(BLOCK_ROWS, rows.length - from)
      if (adds && this.size + count > MOST_LOAD * 2 ** this.bits) this.growSlots(this.size + count)
      spell(keys, view, rows, from, count)
      fetchHomes(this.slots, this.bits, count)
      this.searchBlock(keys, view, rows, from, count, adds, ids)
    }
    return ids
  }

  private searchBlock(keys: Keys, view: DataView, rows: Rows, from: number, count: number, adds: boolean, ids: Rows) {
    const { slots } = this
    for (let i = 0; i < count; i++) {
      const row = rows[from + i]
      const low = lows[i]
      const high = highs[i]
      let slot = homes[i]
      let id = slots[slot] - 1
      while (id !== ABSENT) {
        if (slots[slot + 1] === low && slots[slot + 2] === high) {
          if (high !== LONG || this.holds(id, view, keys.starts[row], keys.ends[row])) break
        }
        slot = nextSlot(slot, slots)
        id = slots[slot] - 1
      }
      ids[row] = id === ABSENT && adds ? this.insert(slot, low, high, keys, row) : id
    }
  }

  private holds(id: number, theirs: DataView, start: number, end: number): boolean {
    const ours = this.view
    const base = this.bounds[id]
    const length = (end - start) | 0
    if (this.bounds[id + 1] - base !== length) return false
    // The last word overlaps the one before it, which spares a loop over the odd bytes.
    const last = (length - 4) | 0
    for (let i = 0; i < last; i += 4) {
      if (ours.getInt32(base + i, true) !== theirs.getInt32(start + i, true)) return false
    }
    return ours.getInt32(base + last, true) === theirs.getInt32(start + last, true)
  }

  private insert(slot: number, low: number, high: number, keys: Keys, row: number): number {
    const id = this.size++
    const start = keys.starts[row]
    const length = keys.ends[row] - start
    const base = this.bounds[id]
    if (base + length > this.bytes.length) this.growBytes(base + length)
    if (this.size === this.bounds.length) this.bounds = grown(this.bounds, 2 * this.size)
    for (let i = 0; i < length; i++) this.bytes[base + i] = keys.bytes[start + i]
    this.bounds[id + 1] = base + length
    this.slots[slot] = id + 1
    this.slots[slot + 1] = low
    this.slots[slot + 2] = high
    return id
  }

  private growBytes(needed: number): void {
    if (needed > MOST_BYTES) throw new RangeError('the distinct keys take more than 2 GiB')
    this.bytes = grown(this.bytes, Math.min(2 * needed, MOST_BYTES))
    this.view = viewOf(this.bytes)
  }

  private growSlots(keys: number): void {
    const old = this.slots
    while (keys > MOST_LOAD * 2 ** this.bits) this.bits++
    const slots = new Int32Array(SLOT_WORDS * 2 ** this.bits)
    for (let from = 0; from < old.length; from += SLOT_WORDS) {
      if (old[from] === 0) continue
      let slot = homeOf(old[from + 1], old[from + 2], this.bits)
      while (slots[slot] !== 0) slot = nextSlot(slot, slots)
      for (let word = 0; word < SLOT_WORDS; word++) slots[slot + word] = old[from + word]
    }
    this.slots = slots
  }
}

/** Works out the two words of each key in a block. */
function spell({ bytes, starts, ends, hashes }: Keys, view: DataView, rows: Rows, from: number, count: number) {
  for (let i = 0; i < count; i++) {
    const row = rows[from + i]
    const start = starts[row]
    const length = (ends[row] - start) | 0
    if (length > LONGEST_SHORT_KEY) {
      lows[i] = hashes[row]
      highs[i] = LONG
    } else if (length >= 4) {
      lows[i] = view.getInt32(start, true)
      highs[i] = (view.getInt32(start + length - 4, true) >>> 8) | (length << 24)
    } else {
      // The first, the middle and the last byte are all that there are. With none, the hash tells null from empty.
      const last = start + length - 1
      lows[i] = length === 0 ? hashes[row] : bytes[start] | (bytes[start + (length >> 1)] << 8) | (bytes[last] << 16)
      highs[i] = length << 24
    }
  }
}

function fetchHomes(slots: Int32Array, bits: number, count: number): void {
  for (let i = 0; i < count; i++) homes[i] = homeOf(lows[i], highs[i], bits)
  for (let i = 0; i < count; i++) fetched[i] = slots[homes[i]]
}

function homeOf(low: number, high: number, bits: number): number {
  const mixed = Math.imul(low, 0x9e3779b1)
  const hash = Math.imul((mixed ^ (mixed >>> 15)) + Math.imul(high, 0x85ebca6b), 0xc2b2ae35)
  return Math.imul(hash >>> (32 - bits), SLOT_WORDS)
}

const nextSlot = (slot: number, slots: Int32Array) => (slot + SLOT_WORDS === slots.length ? 0 : slot + SLOT_WORDS)

import { grown, sharedInts, toShared } from '../arrays.js'
import { viewOf } from '../byte-writer.js'
import { allocate } from '../scratch.js'
import type { Rows } from '../vector.js'
import type { Keys } from './key.js'
import { hashOfWords, isLong, KEY_WORDS, sameBytes } from './key-words.js'

/** What `find` gives for a key that is not in the table. */
export const ABSENT = -1

const FIRST_SLOTS = 1 << 9
/** The share of slots that may be taken, which keeps runs of taken ones short. */
const MOST_LOAD = 5 / 8
const MOST_BYTES = 2 ** 31 - 1

/** A search costs what it must fetch from memory, so a slot has one more than its key's id, or 0, and the key's words. */
const SLOT_WORDS = 1 + KEY_WORDS

/** Rows are searched for in blocks: their home slots first, so that the processor fetches many at once. */
const BLOCK_ROWS = 32
const homes = new Int32Array(BLOCK_ROWS)
const fetched = new Int32Array(BLOCK_ROWS)
/** Fewer words than this stay in the cache anyway. */
const CACHED_WORDS = 1 << 15

/** A table as plain data, which can cross threads. */
export interface KeyTableData {
  size: number
  slots: Int32Array
  /** The key with an id runs from `bounds[id]` up to `bounds[id + 1]`. */
  bounds: Int32Array
  bytes: Uint8Array
  /** Otherwise `bytes` leaves out the short keys, which a search finds whole in their slots. */
  keepsAll: boolean
}

const emptyTable = (): KeyTableData => ({
  size: 0,
  slots: new Int32Array(SLOT_WORDS * FIRST_SLOTS),
  bounds: new Int32Array(FIRST_SLOTS),
  bytes: new Uint8Array(FIRST_SLOTS),
  keepsAll: true,
})

/** An empty table that `share` need not copy, as long as it gets no more keys and bytes than these. */
export const sharedRoomFor = (keys: number, keyBytes: number): KeyTableData => ({
  size: 0,
  slots: sharedInts(SLOT_WORDS * 2 ** Math.ceil(Math.log2(Math.max(FIRST_SLOTS, (keys + BLOCK_ROWS) / MOST_LOAD)))),
  bounds: sharedInts(keys + 2),
  bytes: new Uint8Array(new SharedArrayBuffer(Math.min(keyBytes, MOST_BYTES))),
  keepsAll: false,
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
  private readonly keepsAll: boolean

  /** A table made from what `share` gave is only for finding keys. */
  constructor({ size, slots, bounds, bytes, keepsAll } = emptyTable()) {
    this.size = size
    this.slots = slots
    this.bits = 31 - Math.clz32(slots.length / SLOT_WORDS)
    this.bounds = bounds
    this.bytes = bytes
    this.view = viewOf(bytes)
    this.keepsAll = keepsAll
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
    const { size, slots, bounds, bytes, keepsAll } = this
    return {
      size,
      keepsAll,
      slots: toShared(slots),
      bounds: toShared(bounds.subarray(0, size + 1)),
      bytes: toShared(bytes.subarray(0, bounds[size])),
    }
  }

  private search(keys: Keys, rows: Rows, adds: boolean): Int32Array {
    const ids = allocate(Int32Array, keys.starts.length)
    const view = viewOf(keys.bytes)
    for (let from = 0; from < rows.length; from += BLOCK_ROWS) {
      const count = Math.min(BLOCK_ROWS, rows.length - from)
      if (adds && this.size + count > MOST_LOAD * 2 ** this.bits) this.growSlots(this.size + count)
      findHomes(keys.words, rows, from, count, this.bits)
      if (this.slots.length > CACHED_WORDS) fetchHomes(this.slots, count)
      this.searchBlock(keys, view, rows, from, count, adds, ids)
    }
    return ids
  }

  private searchBlock(keys: Keys, view: DataView, rows: Rows, from: number, count: number, adds: boolean, ids: Rows) {
    const { slots } = this
    const { words } = keys
    for (let i = 0; i < count; i++) {
      const row = rows[from + i]
      const at = Math.imul(row, KEY_WORDS)
      const first = words[at]
      const middle = words[(at + 1) | 0]
      const last = words[(at + 2) | 0]
      let slot = homes[i]
      let id = (slots[slot] - 1) | 0
      while (id !== ABSENT) {
        if (((slots[slot | 1] ^ first) | (slots[slot | 2] ^ middle) | (slots[slot | 3] ^ last)) === 0) {
          if (!isLong(last) || this.holds(id, view, keys.starts[row], keys.ends[row])) break
        }
        slot = nextSlot(slot, slots)
        id = (slots[slot] - 1) | 0
      }
      ids[row] = id === ABSENT && adds ? this.insert(slot, keys, row) : id
    }
  }

  private holds(id: number, theirs: DataView, start: number, end: number): boolean {
    const base = this.bounds[id]
    const length = (end - start) | 0
    return this.bounds[id + 1] - base === length && sameBytes(this.view, base, theirs, start, length)
  }

  private insert(slot: number, keys: Keys, row: number): number {
    const id = this.size++
    const start = keys.starts[row]
    const length = this.keepsAll || isLong(keys.words[KEY_WORDS * (row + 1) - 1]) ? keys.ends[row] - start : 0
    const base = this.bounds[id]
    if (base + length > Math.min(this.bytes.length, MOST_BYTES)) this.growBytes(base + length)
    if (this.size === this.bounds.length) this.bounds = grown(this.bounds, 2 * this.size)
    for (let i = 0; i < length; i++) this.bytes[base + i] = keys.bytes[start + i]
    this.bounds[id + 1] = base + length
    this.slots[slot] = id + 1
    for (let word = 0; word < KEY_WORDS; word++) this.slots[slot + 1 + word] = keys.words[KEY_WORDS * row + word]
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
      let slot = homeOf(old, from + 1, this.bits)
      while (slots[slot] !== 0) slot = nextSlot(slot, slots)
      for (let word = 0; word < SLOT_WORDS; word++) slots[slot + word] = old[from + word]
    }
    this.slots = slots
  }
}

const homeOf = (words: Int32Array, at: number, bits: number) =>
  Math.imul(hashOfWords(words, at) >>> (32 - bits), SLOT_WORDS)

function findHomes(words: Int32Array, rows: Rows, from: number, count: number, bits: number): void {
  for (let i = 0; i < count; i++) homes[i] = homeOf(words, Math.imul(rows[from + i], KEY_WORDS), bits)
}

function fetchHomes(slots: Int32Array, count: number): void {
  for (let i = 0; i < count; i++) fetched[i] = slots[homes[i]]
}

const nextSlot = (slot: number, slots: Int32Array) => (slot + SLOT_WORDS) & (slots.length - 1)

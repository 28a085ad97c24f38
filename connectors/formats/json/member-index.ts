import { viewOf } from '../../../lib/data/byte-writer.js'
import { bufferOf } from '../../../lib/data/convert.js'
import { type Listing, newTable, placeOf } from '../../../lib/data/json-listing.js'
import {
  CLOSE_BRACE,
  COMMA,
  OPEN_BRACE,
  QUOTE,
  skipColon,
  skipKey,
  skipNumber,
  skipSpace,
  skipString,
  skipValue,
  specialsIn,
  stringAt,
} from '../../../lib/data/json-scan.js'
import { MEMBER, MOST_MEMBERS, type Shape, shapeOf } from '../../../lib/data/json-shape.js'

// What is kept for each key. Its lead is the bytes that last stood between a comma or brace and its value.
const LEAD_START = 0
const LEAD_LENGTH = 1
const NEXT_KEY = 2
const KEY = 3
/** Stands before a record's first key, and for a guess that cannot be right. */
const NO_KEY = 0
const NEVER_MATCHES = 2 ** 29

const SHORTEST_MEMBER = 5
/** The room for a usual chunk is kept, and then that for a larger one if one comes. */
const KEPT_SIZES = [2 << 20, 8 << 20]
const SLOT_BITS = 10
/** A key lies in one of this many slots, from that of its hash on. */
const PROBES = 4
/** Less input than this is done before code could be made for its shape. */
const WORTH_A_SHAPE = 1 << 14
const SAMPLES = 2

const noTable = new Int32Array(0)

/** Gives room for the members of so many bytes, and the same room again each time. Unwritten pages cost nothing. */
export function memberStore(): (length: number) => Int32Array {
  // A shape may list some members before it finds that they lie past the end.
  const roomFor = (bytes: number) => new Int32Array(MEMBER * (Math.ceil(bytes / SHORTEST_MEMBER) + MOST_MEMBERS))
  const kept: Int32Array[] = []
  return (length) => {
    const tier = KEPT_SIZES.findIndex((size) => length <= size)
    if (tier < 0) return roomFor(length)
    kept[tier] ??= roomFor(KEPT_SIZES[tier])
    return kept[tier]
  }
}

/** Whether two stretches of four bytes or more are the same, where the one at `known` is valid JSON. */
function isSame(view: DataView, at: number, known: number, length: number): boolean {
  if (length < 8) {
    if (length < 4) return false
    const last = (length - 4) | 0
    return (
      view.getInt32(at, true) === view.getInt32(known, true) &&
      view.getInt32((at + last) | 0, true) === view.getInt32((known + last) | 0, true)
    )
  }
  // Floats compare eight bytes at once. Valid JSON spells neither NaN nor zero, so only the same bytes are equal.
  const last = (length - 8) | 0
  for (let i = 0; i < last; i = (i + 8) | 0) {
    if (view.getFloat64((at + i) | 0, true) !== view.getFloat64((known + i) | 0, true)) return false
  }
  return view.getFloat64((at + last) | 0, true) === view.getFloat64((known + last) | 0, true)
}

/** A hash of the string whose content starts at `at`, up to its first quote or escape. */
function slotOf(view: DataView, at: number, end: number): number {
  let hash = 0
  for (let marks = 0; marks === 0 && ((at + 4) | 0) <= end; at = (at + 4) | 0) {
    const word = view.getInt32(at, true)
    marks = specialsIn(word)
    hash = Math.imul(((hash << 13) | (hash >>> 19)) ^ (word & (marks ^ ((marks - 1) | 0))), 0x9e3779b1 | 0)
  }
  return hash >>> (32 - SLOT_BITS)
}

/**
 * Validates objects, and lists their top-level members. Records mostly repeat the keys of the one before, so each key
 * is guessed, and checked by comparing bytes.
 */
export class MemberIndex {
  readonly view: DataView
  readonly members: Int32Array
  /** How much of `members` is filled. */
  length = 0
  /** By a key's number. */
  readonly names = ['']
  /** Every key after those of the first record was the one guessed. */
  guessedAll = true

  private readonly numbers = new Map<string, number>()
  private keys = new Int32Array(KEY * 32)
  /** Keys by a hash of their lead, which spares decoding the name after a wrong guess. */
  private readonly recent = new Int32Array((1 << SLOT_BITS) + PROBES)
  private readonly buffer: Buffer
  /** That of the first objects. Where their keys differ, code for one of them would be a waste. */
  private shape: Shape | undefined = undefined
  /** The members of the objects inside those of that shape. */
  private table: Int32Array = noTable
  private readonly firstStarts: number[] = []

  /** `total` is at least the length of all the objects that will be added. */
  constructor(
    readonly bytes: Uint8Array,
    private readonly total: number,
    membersFor: (length: number) => Int32Array,
    /** Whether a line feed is a fault. */
    readonly isOneLine = false,
  ) {
    this.view = viewOf(bytes)
    this.buffer = bufferOf(bytes)
    this.members = membersFor(total)
    this.keys[NO_KEY + LEAD_LENGTH] = NEVER_MATCHES
  }

  /** Where the inner members of each row are. */
  get listing(): Listing | undefined {
    const { shape, table } = this
    return shape && { shape, table, stride: shape.innerLength, offset: 0 }
  }

  /** Passes over the value at `at` as `skipValue` does, and adds it as `row` if it is a valid object. */
  add(at: number, end: number, row: number): number {
    const { shape, table } = this
    if (shape === undefined) return this.addAny(at, end)
    const place = placeOf(row, shape.innerLength, table)
    const after = shape.index(this.bytes, this.view, at, end, 0, this.members, this.length, table, place)
    if (after < 0) return this.addAny(at, end)
    this.length += MEMBER * shape.keys.length
    return after
  }

  private addAny(at: number, end: number): number {
    if (at >= end || this.bytes[at] !== OPEN_BRACE) return skipValue(this.bytes, this.view, at, end, 0, this.isOneLine)
    const after = this.addObject(at, end)
    if (after >= 0 && this.firstStarts.length < SAMPLES) this.learnFrom(at, after)
    return after
  }

  private learnFrom(start: number, end: number): void {
    const { total } = this
    if (this.firstStarts.push(start) < SAMPLES || total < WORTH_A_SHAPE) return
    const shape = shapeOf(this.bytes, this.firstStarts)
    // A bad record may have taken the first numbers.
    if (!shape?.keys.every((key, place) => key === this.names[place + 1])) return
    this.shape = shape
    if (shape.innerLength > 0) this.table = newTable(shape.innerLength, (2 * total) / (end - start), total)
  }

  private addObject(at: number, end: number): number {
    const { bytes, view, members, isOneLine } = this
    let { length } = this
    let key = NO_KEY
    for (;;) {
      at = (at + 1) | 0
      const guess = (Math.imul(key, KEY) + NEXT_KEY) | 0
      let start = this.afterLead(this.keys[guess], at, end)
      if (start >= 0) key = this.keys[guess]
      else {
        const first = bytes[at] === QUOTE ? at : skipSpace(bytes, at, end, isOneLine)
        if (key === NO_KEY && first < end && bytes[first] === CLOSE_BRACE) return first + 1
        key = this.findKey(at, first, end)
        if (key < 0) return key
        this.keys[guess] = key
        start = (at + this.keys[(Math.imul(key, KEY) + LEAD_LENGTH) | 0]) | 0
      }

      const first = bytes[start]
      if (first === QUOTE) at = skipString(bytes, view, (start + 1) | 0, end)
      else at = first <= 0x39 ? skipNumber(bytes, start, end) : skipValue(bytes, view, start, end, 1, isOneLine)
      if (at < 0) return at
      members[length] = key
      members[(length + 1) | 0] = (start - 1) | 0
      members[(length + 2) | 0] = at
      length = (length + MEMBER) | 0

      if (at < end && bytes[at] === COMMA) continue
      if (bytes[at] !== CLOSE_BRACE) at = skipSpace(bytes, at, end, isOneLine)
      if (at === end || (bytes[at] !== COMMA && bytes[at] !== CLOSE_BRACE)) return ~at
      if (bytes[at] === CLOSE_BRACE) break
    }
    this.length = length
    return at + 1
  }

  /** Where the value starts, if the lead at `at` is the one that `key` last had. Else -1. */
  private afterLead(key: number, at: number, end: number): number {
    const { keys } = this
    const entry = Math.imul(key, KEY)
    const length = keys[(entry + LEAD_LENGTH) | 0]
    const start = (at + length) | 0
    return start < end && isSame(this.view, at, keys[entry + LEAD_START], length) && this.bytes[start] > 0x20
      ? start
      : -1
  }

  /** The number of the key at `first`, whose lead starts at `at`, or a fault. */
  private findKey(at: number, first: number, end: number): number {
    const { recent } = this
    if (this.length > 0) this.guessedAll = false
    let slot = slotOf(this.view, (first + 1) | 0, end)
    for (let probe = 1; this.afterLead(recent[slot], at, end) < 0; probe++, slot++) {
      if (probe === PROBES || recent[slot] === NO_KEY) return this.readKey(at, first, end, slot)
    }
    return recent[slot]
  }

  private readKey(at: number, first: number, end: number, slot: number): number {
    const { bytes } = this
    const keyEnd = skipKey(bytes, this.view, first, end)
    const start = keyEnd < 0 ? keyEnd : skipColon(bytes, keyEnd, end, this.isOneLine)
    if (start < 0 || start === end) return start < 0 ? start : ~end
    const key = this.numberOf(stringAt(this.buffer, first, keyEnd))
    this.keys[key * KEY + LEAD_START] = at
    this.keys[key * KEY + LEAD_LENGTH] = start - at
    this.recent[slot] = key
    return key
  }

  private numberOf(name: string): number {
    let key = this.numbers.get(name)
    if (key !== undefined) return key
    key = this.names.push(name) - 1
    this.numbers.set(name, key)
    if (key * KEY === this.keys.length) {
      const keys = new Int32Array(2 * this.keys.length)
      keys.set(this.keys)
      this.keys = keys
    }
    return key
  }
}

import { viewOf } from '../../../lib/data/byte-writer.js'
import { bufferOf } from '../../../lib/data/convert.js'
import {
  CLOSE_BRACE,
  COMMA,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  skipColon,
  skipKey,
  skipNumber,
  skipSpace,
  skipString,
  skipValue,
  stringAt,
} from '../../../lib/data/json-scan.js'
import { type Shape, shapeOf } from './shape.js'

/** A member is its key's number, the position before its value, and the position after it. */
export const MEMBER = 3

// What is kept for each key. Its lead is the bytes that last stood between a comma or brace and its value.
const LEAD_START = 0
const LEAD_LENGTH = 1
const NEXT_KEY = 2
const KEY = 3
/** Stands before a record's first key, and for a guess that cannot be right. */
const NO_KEY = 0
const NEVER_MATCHES = 2 ** 29

const SHORTEST_MEMBER = 5
/** A shape may list some members before it finds that they lie past the end. */
const SPARE_MEMBERS = 128
const LARGEST_KEPT = 2 << 20
const RECENT_SLOTS = 256
/** Less input than this is done before code could be made for its shape. */
const WORTH_A_SHAPE = 1 << 14

/** Gives room for the members of so many bytes, and the same room again each time. Unwritten pages cost nothing. */
export function memberStore(): (length: number) => Int32Array {
  const roomFor = (bytes: number) => new Int32Array(MEMBER * (Math.ceil(bytes / SHORTEST_MEMBER) + SPARE_MEMBERS))
  let kept: Int32Array | undefined
  return (length) => {
    kept ??= roomFor(LARGEST_KEPT)
    return length > LARGEST_KEPT ? roomFor(length) : kept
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
  private readonly recent = new Int32Array(RECENT_SLOTS)
  private readonly buffer: Buffer
  /** That of the first records, and how much of `members` it fills. */
  private shape: Shape | undefined = undefined
  private shapeLength = 0
  private objects = 0

  /** `total` is at least the length of all the objects that will be added. */
  constructor(
    readonly bytes: Uint8Array,
    private readonly total: number,
    membersFor: (length: number) => Int32Array,
  ) {
    this.view = viewOf(bytes)
    this.buffer = bufferOf(bytes)
    this.members = membersFor(total)
    this.keys[NO_KEY + LEAD_LENGTH] = NEVER_MATCHES
  }

  /** Passes over the value at `at` as `skipValue` does, and adds it if it is a valid object. */
  add(at: number, end: number): number {
    const usual = this.addUsual(at, end, true)
    if (usual >= 0) return usual
    if (at >= end || this.bytes[at] !== OPEN_BRACE) return skipValue(this.bytes, this.view, at, end, 0)
    const { length } = this
    const after = this.addObject(at, end)
    if (after >= 0 && ++this.objects === 2 && this.total >= WORTH_A_SHAPE) this.learnShape(at, after, length)
    return after
  }

  /** Adds an object only if it has the shape of the first. Gives its end, or -1. */
  addUsual(at: number, end: number, nests: boolean): number {
    if (this.shape === undefined) return -1
    const after = this.shape(this.bytes, this.view, at, end, nests, this.members, this.length)
    if (after >= 0) this.length += this.shapeLength
    return after
  }

  /** Whether there is a shape, and the last members that would fill it have no nested values. */
  endsFlat(): boolean {
    for (let at = Math.max(0, this.length - this.shapeLength); at < this.length; at += MEMBER) {
      const first = this.bytes[this.members[at + 1] + 1]
      if (first === OPEN_BRACE || first === OPEN_BRACKET) return false
    }
    return this.shape !== undefined
  }

  /** From the second record, if it has the keys of the first. Where keys vary, code for one record would be a waste. */
  private learnShape(start: number, end: number, first: number): void {
    const { members, buffer } = this
    const length = MEMBER * (this.names.length - 1)
    if (length === 0 || this.length - first !== length || !this.guessedAll) return
    const leads: Buffer[] = []
    for (let at = first; at < this.length; at += MEMBER) {
      if (members[at] !== leads.length + 1) return
      leads.push(buffer.subarray(at === first ? start : members[at - 1], members[at + 1] + 1))
    }
    this.shape = shapeOf([...leads, buffer.subarray(members[this.length - 1], end)])
    this.shapeLength = length
  }

  private addObject(at: number, end: number): number {
    const { bytes, view, members } = this
    let { length, keys } = this
    let key = NO_KEY
    for (;;) {
      at = (at + 1) | 0
      const before = key
      key = keys[(Math.imul(key, KEY) + NEXT_KEY) | 0]
      const entry = Math.imul(key, KEY)
      const leadLength = keys[(entry + LEAD_LENGTH) | 0]
      let start = (at + leadLength) | 0
      if (start >= end || !isSame(view, at, keys[entry + LEAD_START], leadLength) || bytes[start] <= 0x20) {
        const first = skipSpace(bytes, at, end)
        if (before === NO_KEY && first < end && bytes[first] === CLOSE_BRACE) return first + 1
        key = this.readKey(at, first, end)
        if (key < 0) return key
        keys = this.keys
        keys[before * KEY + NEXT_KEY] = key
        start = at + keys[key * KEY + LEAD_LENGTH]
      }

      const first = bytes[start]
      if (first === QUOTE) at = skipString(bytes, view, (start + 1) | 0, end)
      else at = first <= 0x39 ? skipNumber(bytes, start, end) : skipValue(bytes, view, start, end, 1)
      if (at < 0) return at
      members[length] = key
      members[(length + 1) | 0] = (start - 1) | 0
      members[(length + 2) | 0] = at
      length = (length + MEMBER) | 0

      if (at < end && bytes[at] === COMMA) continue
      at = skipSpace(bytes, at, end)
      if (at === end || (bytes[at] !== COMMA && bytes[at] !== CLOSE_BRACE)) return ~at
      if (bytes[at] === CLOSE_BRACE) break
    }
    this.length = length
    return at + 1
  }

  /** Reads the lead that starts at `at`, and has its key at `first`. Gives the key's number, or a fault. */
  private readKey(at: number, first: number, end: number): number {
    const { bytes, view, recent } = this
    this.guessedAll &&= this.length === 0
    const keyEnd = skipKey(bytes, view, first, end)
    const start = keyEnd < 0 ? keyEnd : skipColon(bytes, keyEnd, end)
    if (start < 0 || start === end) return start < 0 ? start : ~end

    let hash = 0
    for (let i = first; i < keyEnd; i++) hash = (Math.imul(hash, 31) + bytes[i]) | 0
    const slot = hash & (RECENT_SLOTS - 1)
    const entry = recent[slot] * KEY
    const length = start - at
    if (this.keys[entry + LEAD_LENGTH] !== length || !isSame(view, at, this.keys[entry + LEAD_START], length)) {
      recent[slot] = this.numberOf(stringAt(this.buffer, first, keyEnd))
      this.keys[recent[slot] * KEY + LEAD_START] = at
      this.keys[recent[slot] * KEY + LEAD_LENGTH] = length
    }
    return recent[slot]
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

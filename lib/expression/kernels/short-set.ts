import { viewOf } from '../../data/byte-writer.js'
import type { Cell } from '../../data/cell.js'
import type { ByteMatcher } from './match.js'

const LONGEST = 8
const SLOT_BITS = 8
const ATTEMPTS = 20

/** For each length up to nine, the bits of its first four bytes, then of its next four. */
const masks = Int32Array.from({ length: 2 * (LONGEST + 2) }, (_, index) => {
  const bytes = (index >> 1) - 4 * (index & 1)
  return bytes >= 4 ? -1 : ~(-1 << (8 * Math.max(0, bytes)))
})

const slotOf = (low: number, high: number, factor: number) =>
  (Math.imul(low ^ Math.imul(high, 31), factor) >>> (32 - SLOT_BITS)) << 2

/** A copy with room to read eight bytes from. */
function padded(bytes: Uint8Array): DataView {
  const copy = new Uint8Array(LONGEST)
  copy.set(bytes.subarray(0, LONGEST))
  return viewOf(copy)
}

/**
 * A few texts of up to eight bytes, such as codes and states. Each has a slot to itself, so a cell is compared as two
 * words, with no branch for the processor to mispredict.
 */
export class ShortSet implements ByteMatcher {
  private constructor(
    readonly seeksQuote: boolean,
    /** For each slot: a member's two words, its length or -1, and a gap. */
    private readonly slots: Int32Array,
    private readonly factor: number,
  ) {}

  static of(texts: readonly string[]): ShortSet | undefined {
    const members = texts.map((text) => Buffer.from(text))
    if (members.some((member) => member.length > LONGEST)) return undefined
    const seeksQuote = texts.some((text) => text.includes('"'))
    for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
      const factor = Math.imul(attempt, 0x9e3779b1) | 1
      const slots = new Int32Array(4 << SLOT_BITS).fill(-1)
      const findsOwnSlot = (member: Uint8Array) => {
        const words = [0, 4].map((at) => padded(member).getInt32(at, true))
        const slot = slotOf(words[0], words[1], factor)
        const isFree = slots[slot + 2] < 0
        slots.set([...words, member.length], slot)
        return isFree
      }
      if (members.every(findsOwnSlot)) return new ShortSet(seeksQuote, slots, factor)
    }
    return undefined
  }

  matches({ bytes, view, start, end }: Cell): boolean {
    if (start + LONGEST > bytes.length) return this.has(padded(bytes.subarray(start)), 0, end - start)
    return this.has(view, start, (end - start) | 0)
  }

  private has(view: DataView, at: number, length: number): boolean {
    const { slots } = this
    const mask = Math.min(length, LONGEST + 1) << 1
    const low = view.getInt32(at, true) & masks[mask]
    const high = view.getInt32((at + 4) | 0, true) & masks[mask | 1]
    const slot = slotOf(low, high, this.factor)
    return ((slots[slot] ^ low) | (slots[slot | 1] ^ high) | (slots[slot | 2] ^ length)) === 0
  }
}

import { hasAt } from '../../data/arrays.js'
import type { Cell } from '../../data/cell.js'
import { spellingsOf } from '../functions/characters.js'
import type { ByteMatcher, Matcher } from './match.js'
import { ShortSet } from './short-set.js'

/** Matches any spelling of any of the texts. */
export function textSet(texts: readonly string[]): Matcher {
  const members = new Set(texts.flatMap(spellingsOf))
  const encodable = [...members].filter((text) => text.isWellFormed())
  return { matches: (text) => members.has(text), bytes: ShortSet.of(encodable) ?? new ByteSet(encodable) }
}

/** FNV-1a. */
function hashOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193)
  return hash ^ (hash >>> 15)
}

/** A hash table that is probed with a cell's bytes where they lie. */
class ByteSet implements ByteMatcher {
  readonly seeksQuote: boolean

  private readonly members: Uint8Array[]
  /** The index of a member, or -1. At most a quarter are taken, so probes are short. */
  private readonly slots: Int32Array
  /** A bit for each member's length, modulo 32, which turns most cells away unread. */
  private readonly lengths: number

  constructor(texts: string[]) {
    this.seeksQuote = texts.some((text) => text.includes('"'))
    this.members = texts.map((text) => Buffer.from(text))
    this.lengths = this.members.reduce((bits, member) => bits | (1 << member.length), 0)
    this.slots = new Int32Array(4 << (32 - Math.clz32(texts.length))).fill(-1)
    for (const [index, member] of this.members.entries()) this.slots[this.slotOf(member, 0, member.length)] = index
  }

  matches({ bytes, start, end }: Cell): boolean {
    return (this.lengths & (1 << (end - start))) !== 0 && this.slots[this.slotOf(bytes, start, end)] >= 0
  }

  /** The slot that holds these bytes, or else the free one where they belong. */
  private slotOf(bytes: Uint8Array, start: number, end: number): number {
    const { slots, members } = this
    const mask = slots.length - 1
    let slot = hashOf(bytes, start, end) & mask
    for (; slots[slot] >= 0; slot = (slot + 1) & mask) {
      const member = members[slots[slot]]
      if (member.length === end - start && hasAt(bytes, start, member)) break
    }
    return slot
  }
}

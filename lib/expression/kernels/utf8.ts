// The commonest text functions on UTF-8. Each gives what its namesake on strings does, or else nothing.
// A part to look for must be ASCII, since any other may be spelled in several ways.

import type { ByteWriter } from '../../data/byte-writer.js'
import { Cell } from '../../data/cell.js'
import { MOST_TEXT_BYTES } from '../../data/text-cells.js'
import type { Whole } from '../../data/whole.js'
import type { Sides } from '../functions/characters.js'

type Done = true | undefined

const space = Cell.of(' ')

/** The bytes of the character that starts with this one. */
export const widthOf = (lead: number): number => (lead < 0x80 ? 1 : Math.clz32(~lead << 24))

/** The code point of a character of several bytes. */
export function codeAt(bytes: Uint8Array, at: number, width: number): number {
  let code = bytes[at] & (0x7f >> width)
  for (let i = 1; i < width; i++) code = (code << 6) | (bytes[at + i] & 0x3f)
  return code
}

export function append(out: ByteWriter, text: Cell, start: number, end: number): Done {
  if (out.length + end - start > MOST_TEXT_BYTES) return undefined
  out.reserve(end - start)
  out.copy(text.bytes, text.view, start, end)
  return true
}

export const appendAll = (out: ByteWriter, text: Cell): Done => append(out, text, text.start, text.end)

/** Every byte but those that start with the bits 10 begins a character. */
function countUpTo({ bytes, view, start }: Cell, end: number): number {
  let count = end - start
  let at = start
  for (; at + 4 <= end; at = (at + 4) | 0) {
    const word = view.getInt32(at, true)
    count = (count - (Math.imul((word >>> 7) & ~(word >>> 6) & 0x01010101, 0x01010101) >>> 24)) | 0
  }
  for (; at < end; at++) count -= +(bytes[at] >> 6 === 2)
  return count
}

export const countCharacters = (text: Cell): number => countUpTo(text, text.end)

function advance({ bytes, end }: Cell, from: number, characters: number): number {
  let at = from
  for (let left = characters; left > 0 && at < end; left--) at += widthOf(bytes[at])
  return at
}

function slice(out: ByteWriter, text: Cell, start: number, end: number): Done {
  const first = Math.max(start, 0)
  const from = advance(text, text.start, first)
  return append(out, text, from, end >= text.end - text.start ? text.end : advance(text, from, end - first))
}

export const left = (out: ByteWriter, text: Cell, count: Whole): Done =>
  slice(out, text, 0, Number(count) + (count < 0 ? countCharacters(text) : 0))

export const right = (out: ByteWriter, text: Cell, count: Whole): Done =>
  slice(out, text, (count < 0 ? 0 : countCharacters(text)) - Number(count), text.end)

export function substring(out: ByteWriter, text: Cell, start: Whole, count?: Whole): Done {
  if (count === undefined) return slice(out, text, Number(start) - 1, text.end)
  return count < 0 ? undefined : slice(out, text, Number(start) - 1, Number(start) - 1 + Number(count))
}

function hasByte({ bytes, start, end }: Cell, byte: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] === byte) return true
  return false
}

export const trim =
  (sides: Sides) =>
  (out: ByteWriter, text: Cell, characters = space): Done => {
    if (!characters.isAscii()) return undefined
    let { start, end } = text
    while (sides.start && start < end && hasByte(characters, text.bytes[start])) start++
    while (sides.end && start < end && hasByte(characters, text.bytes[end - 1])) end--
    return append(out, text, start, end)
  }

export function concat(out: ByteWriter, ...parts: (Cell | null)[]): Done {
  for (let i = 0; i < parts.length; i++) {
    const part = parts[i]
    if (part !== null && !appendAll(out, part)) return undefined
  }
  return true
}

const isSought = (part: Cell) => part.end > part.start && part.isAscii()

function liesAt({ bytes, start, end }: Cell, at: number, part: Cell): boolean {
  const length = part.end - part.start
  if (at < start || at + length > end) return false
  for (let i = 0; i < length; i++) if (bytes[at + i] !== part.bytes[part.start + i]) return false
  return true
}

/** Where a part first lies from a position on, or else the end of the text. */
function find(text: Cell, part: Cell, from: number): number {
  const { bytes, end } = text
  const first = part.bytes[part.start]
  let at = from
  while (at < end && !(bytes[at] === first && liesAt(text, at, part))) at++
  return at
}

export const startsWith = (text: Cell, part: Cell) => (isSought(part) ? liesAt(text, text.start, part) : undefined)

export const endsWith = (text: Cell, part: Cell) =>
  isSought(part) ? liesAt(text, text.end - (part.end - part.start), part) : undefined

export const contains = (text: Cell, part: Cell) =>
  isSought(part) ? find(text, part, text.start) < text.end : undefined

export function position(text: Cell, part: Cell): number | undefined {
  if (!isSought(part)) return undefined
  const at = find(text, part, text.start)
  return at < text.end ? countUpTo(text, at) + 1 : 0
}

export function splitPart(out: ByteWriter, text: Cell, separator: Cell, index: Whole): Done {
  if (index <= 0 || !isSought(separator)) return undefined
  let start = text.start
  for (let passed = 1; passed < index; passed++) {
    const at = find(text, separator, start)
    if (at === text.end) return true
    start = at + separator.end - separator.start
  }
  return append(out, text, start, find(text, separator, start))
}

export function replace(out: ByteWriter, text: Cell, part: Cell, replacement: Cell): Done {
  if (!isSought(part)) return undefined
  let start = text.start
  for (let at = find(text, part, start); at < text.end; at = find(text, part, start)) {
    if (!append(out, text, start, at) || !appendAll(out, replacement)) return undefined
    start = at + part.end - part.start
  }
  return append(out, text, start, text.end)
}

// A pattern is pieces with `%` between them. The first and last are held to the ends of the text, and each of the
// others takes its first match after the one before. No match is ever undone, so time is at most text times pattern.

import { hasAt } from '../../data/arrays.js'
import { ByteWriter } from '../../data/byte-writer.js'
import type { Cell } from '../../data/cell.js'
import { Problem } from '../../data/problem.js'
import { lower, spellingsOf, widthAt, widthBefore } from '../functions/characters.js'
import { appendLower } from './letter-case.js'
import type { ByteMatcher, Matcher } from './match.js'

/** Characters to match, with null for each `_`. */
type Piece = (string | null)[]

export function likeMatcher(pattern: string, escapeMark: string, ignoreCase: boolean): Matcher {
  const spelled = spellingsOf(pattern).map((spelling) => piecesOf(spelling, escapeMark))
  const forms = ignoreCase ? spelled.map((pieces) => pieces.map(lowerPiece)) : spelled
  const tests = forms.map(textTest)
  const fits = (text: string) => tests.some((test) => test(text))
  const matches = ignoreCase ? (text: string) => fits(lower(text)) : fits
  if (!pattern.isWellFormed()) return { matches }
  const loose = forms.reduce<BytePattern | undefined>(
    (next, form) => new BytePattern(form.flatMap(partedAtWildcards), next),
    undefined,
  ) as BytePattern
  const hasWildcard = forms[0].some((piece) => piece.includes(null))
  if (!hasWildcard && !ignoreCase) return { matches, bytes: loose }

  function matchesCell(cell: Cell): boolean {
    if (ignoreCase && !takeLowered(cell)) return matches(cell.text())
    const fitsLoosely = ignoreCase ? loose.fits(loweredBytes, 0, lowered.length) : loose.matches(cell)
    // Only a cell that matches with `%` in place of each `_` is worth decoding.
    return fitsLoosely && (!hasWildcard || matches(cell.text()))
  }
  return { matches, bytes: { seeksQuote: loose.seeksQuote, matches: matchesCell } }
}

/** The latest cell in small letters. A cell that would make it grow is decoded instead. */
const lowered = new ByteWriter(1 << 14)
const loweredBytes = new Uint8Array(lowered.bytes.buffer)

function takeLowered(cell: Cell): true | undefined {
  lowered.length = 0
  return 3 * (cell.end - cell.start) < loweredBytes.length ? appendLower(lowered, cell) : undefined
}

function partedAtWildcards(piece: Piece): Piece[] {
  const parts: Piece[] = [[]]
  for (const character of piece) {
    if (character === null) parts.push([])
    else parts[parts.length - 1].push(character)
  }
  return parts
}

const lowerPiece = (piece: Piece): Piece => piece.map((character) => character && lower(character))

function piecesOf(pattern: string, escapeMark: string): Piece[] {
  const pieces: Piece[] = [[]]
  let escaped = false
  for (const character of pattern) {
    const piece = pieces[pieces.length - 1]
    if (escaped) piece.push(character)
    else if (character === '%' && character !== escapeMark) pieces.push([])
    else if (character !== escapeMark) piece.push(character === '_' ? null : character)
    escaped = !escaped && character === escapeMark
  }
  if (escaped)
    throw new Problem('bad_pattern', `a LIKE pattern cannot end with ${escapeMark}; write it twice to match one`)
  return pieces
}

/** Where `piece` ends if it lies in `text` at a position, or else -1. */
function endOf(piece: Piece, text: string, start: number): number {
  let at = start
  for (const character of piece) {
    if (at >= text.length || (character !== null && !text.startsWith(character, at))) return -1
    at += widthAt(text, at)
  }
  return at
}

/** The position that lies some characters before the end of a text. */
function fromEnd(text: string, characters: number): number {
  let at = text.length
  for (let left = characters; left > 0; left--) at -= widthBefore(text, at)
  return at
}

/** Where the first match of `piece` from a position on ends, or -1. */
function endOfFirst(piece: Piece, text: string, from: number): number {
  for (let at = from; at <= text.length - piece.length; at += widthAt(text, at)) {
    if (piece[0]) at = text.indexOf(piece[0], at)
    if (at < 0) break
    const end = endOf(piece, text, at)
    if (end >= 0) return end
  }
  return -1
}

function textTest([first, ...middle]: Piece[]): (text: string) => boolean {
  const last = middle.pop()
  if (!last) return (text) => endOf(first, text, 0) === text.length
  return (text) => {
    let at = endOf(first, text, 0)
    for (let i = 0; i < middle.length && at >= 0; i++) at = endOfFirst(middle[i], text, at)
    const lastStart = fromEnd(text, last.length)
    return at >= 0 && lastStart >= at && endOf(last, text, lastStart) >= 0
  }
}

/** Horspool's search: the byte under the needle's end says how far the needle can move on. */
class Needle {
  private readonly skips: Uint8Array

  constructor(private readonly part: Uint8Array) {
    const skip = (distance: number) => Math.min(distance, 255)
    this.skips = new Uint8Array(256).fill(skip(part.length))
    for (let i = 0; i < part.length - 1; i++) this.skips[part[i]] = skip(part.length - 1 - i)
  }

  /** Where its first match between two positions ends, or -1. */
  endIn(bytes: Uint8Array, start: number, end: number): number {
    const { part, skips } = this
    const reach = part.length - 1
    const lastByte = part[reach]
    for (let at = start + reach; at < end; at += skips[bytes[at]]) {
      if (bytes[at] === lastByte && hasAt(bytes, at - reach, part)) return at + 1
    }
    return -1
  }
}

/** `textTest` on UTF-8, for pieces with no `_`. */
class BytePattern implements ByteMatcher {
  readonly seeksQuote: boolean

  private readonly first: Uint8Array
  private readonly middle: Needle[]
  private readonly last: Uint8Array
  private readonly hasGap: boolean

  constructor(
    pieces: Piece[],
    private readonly otherSpelling: BytePattern | undefined,
  ) {
    const [first, ...middle] = pieces.map((piece) => Buffer.from(piece.join('')))
    this.seeksQuote = pieces.some((piece) => piece.includes('"'))
    this.hasGap = middle.length > 0
    this.first = first
    this.last = middle.pop() ?? Buffer.alloc(0)
    this.middle = middle.filter((part) => part.length > 0).map((part) => new Needle(part))
  }

  matches(cell: Cell): boolean {
    return this.fits(cell.bytes, cell.start, cell.end)
  }

  fits(bytes: Uint8Array, start: number, end: number): boolean {
    return this.fitsAsSpelled(bytes, start, end) || this.otherSpelling?.fits(bytes, start, end) === true
  }

  private fitsAsSpelled(bytes: Uint8Array, start: number, end: number): boolean {
    const { first, middle, last } = this
    let at = start + first.length
    const lastStart = end - last.length
    if (this.hasGap ? at > lastStart : at !== lastStart) return false
    if (!hasAt(bytes, start, first) || !hasAt(bytes, lastStart, last)) return false
    for (let i = 0; i < middle.length && at >= 0; i++) at = middle[i].endIn(bytes, at, lastStart)
    return at >= 0
  }
}

// Text counted in code points, as SQL counts it, where JavaScript counts UTF-16 units.

import { Problem } from '../../data/problem.js'
import { isAscii } from '../kernels/match.js'
import { MAX_TEXT } from '../limits.js'

const surrogate = /[\ud800-\udfff]/

/** The UTF-16 units in the character that starts at a position. */
export const widthAt = (text: string, at: number): number => ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1)

/** The units in the character that ends at a position. */
export const widthBefore = (text: string, at: number): number => widthAt(text, at - 2)

export function countCharacters(text: string): number {
  if (!surrogate.test(text)) return text.length
  let count = 0
  for (let at = 0; at < text.length; at += widthAt(text, at)) count++
  return count
}

function advance(text: string, from: number, characters: number): number {
  let at = from
  for (let left = characters; left > 0 && at < text.length; left--) at += widthAt(text, at)
  return at
}

/** The characters from `start` up to `end`, counting from 0. Positions outside the text are moved to its ends. */
export function slice(text: string, start: number, end = Number.POSITIVE_INFINITY): string {
  const first = Math.max(start, 0)
  if (!surrogate.test(text)) return text.slice(first, Math.max(end, 0))
  const from = advance(text, 0, first)
  return text.slice(from, advance(text, from, end - first))
}

// One character at a time, as PostgreSQL does: ß stays ß, and Σ gives σ wherever it stands.
export const lower = (text: string): string =>
  isAscii(text) ? text.toLowerCase() : Array.from(text, (character) => slice(character.toLowerCase(), 0, 1)).join('')

export function upper(text: string): string {
  if (isAscii(text)) return text.toUpperCase()
  const capital = (character: string) => {
    const raised = character.toUpperCase()
    return raised.length === character.length ? raised : character
  }
  return Array.from(text, capital).join('')
}

/** Call it before building a text, so that a giant one costs no time. */
export function checkLength(length: number): void {
  if (length > MAX_TEXT) throw new Problem('too_long', `the text would be longer than ${MAX_TEXT} characters`)
}

export function join(parts: readonly string[], separator = ''): string {
  checkLength(parts.reduce((length, part) => length + part.length + separator.length, -separator.length))
  return parts.join(separator)
}

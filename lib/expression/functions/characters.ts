// Text counted in code points, as SQL counts it, where JavaScript counts UTF-16 units.

import { Problem } from '../../data/problem.js'
import { MAX_TEXT } from '../limits.js'

const surrogate = /[\ud800-\udfff]/

/** The UTF-16 units in the character that starts at a position. */
export const widthAt = (text: string, at: number): number => ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1)

/** The units in the character that ends at a position. */
export const widthBefore = (text: string, at: number): number => widthAt(text, at - 2)

export function countCharacters(text: string): number {
  if (isNarrow(text)) return text.length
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
  if (isNarrow(text)) return text.slice(first, Math.max(end, 0))
  const from = advance(text, 0, first)
  return text.slice(from, advance(text, from, end - first))
}

/** Whether each of a text's characters is one UTF-16 unit. */
export const isNarrow = (text: string): boolean => !surrogate.test(text)

// As in PostgreSQL, one character gives one: İ gives i, and Σ gives σ wherever it stands.
export const lower = (text: string): string =>
  (/[İΣ]/.test(text) ? text.replaceAll('İ', 'i').replaceAll('Σ', 'σ') : text).toLowerCase()

/** A character whose capital is longer, such as ß, stays as it is. */
export function upper(text: string): string {
  const raised = text.toUpperCase()
  if (raised.length === text.length) return raised
  return text.replace(/[a-z]+|[^\0-\x7f]/gu, (part) =>
    part.toUpperCase().length === part.length ? part.toUpperCase() : part,
  )
}

/** Call it before building a text, so that a giant one costs no time. */
export function checkLength(length: number): void {
  if (length > MAX_TEXT) throw new Problem('too_long', `the text would be longer than ${MAX_TEXT} characters`)
}

export function concatenate(a: string, b: string): string {
  checkLength(a.length + b.length)
  return a + b
}

/** Joins the parts that are not null. */
export function join(parts: readonly (string | null)[], separator = ''): string {
  let joined: string | undefined
  for (const part of parts) {
    if (part !== null) joined = joined === undefined ? part : concatenate(joined + separator, part)
  }
  return joined ?? ''
}

let spelled: readonly string[] = ['']

/** A text, and then its composed and decomposed forms, which look the same and so all count as a match. */
export function spellingsOf(text: string): readonly string[] {
  // Row after row asks for the same ones.
  if (text !== spelled[0])
    spelled = isAscii(text) ? [text] : [...new Set([text, text.normalize('NFC'), text.normalize('NFD')])]
  return spelled
}

const isAscii = (text: string): boolean => !/[\u0080-\uffff]/.test(text)

/** The ends of a text that are trimmed. */
export interface Sides {
  start?: true
  end?: true
}

import type { Cell } from '../../data/cell.js'
import { onDemand } from '../../data/on-demand.js'
import { Problem } from '../../data/problem.js'
import { MAX_EDIT_LENGTH } from '../limits.js'
import { isNarrow } from './characters.js'

const editDistance = onDemand<typeof import('fastest-levenshtein')>('fastest-levenshtein')

export function levenshtein(a: string, b: string): number {
  if (Math.max(a.length, b.length) > MAX_EDIT_LENGTH) {
    throw new Problem('too_long', `LEVENSHTEIN takes texts of at most ${MAX_EDIT_LENGTH} characters`)
  }
  if (isNarrow(a) && isNarrow(b)) return editDistance().distance(a, b)
  // The package counts UTF-16 units, so each distinct character is given a single one.
  const units = new Map([...new Set([...a, ...b])].map((character, unit) => [character, String.fromCharCode(unit)]))
  const narrowed = (text: string) => Array.from(text, (character) => units.get(character)).join('')
  return editDistance().distance(narrowed(a), narrowed(b))
}

export const levenshteinOfCells = (a: Cell, b: Cell): number | undefined =>
  a.isAscii() && b.isAscii() && Math.max(a.end - a.start, b.end - b.start) <= MAX_EDIT_LENGTH
    ? editDistance().distance(a.latin1(), b.latin1())
    : undefined

/** The class of each letter from A to Z. Vowels, H, W and Y are 0. */
const soundClasses = '01230120022455012623010202'

/** A character's place in the English alphabet, from 0, or else -1. */
function letterAt(text: string, at: number): number {
  const place = (text.charCodeAt(at) | 0x20) - 0x61
  return place >= 0 && place < 26 ? place : -1
}

const soundAt = (text: string, at: number) => (letterAt(text, at) < 0 ? text[at] : soundClasses[letterAt(text, at)])

/** As PostgreSQL's fuzzystrmatch has it: a letter counts unless the character just before it is of the same class. */
export function soundex(text: string): string {
  let code = ''
  for (let at = 0; at < text.length && code.length < 4; at++) {
    if (letterAt(text, at) < 0) continue
    const sound = soundAt(text, at)
    if (code === '') code = String.fromCharCode(0x41 + letterAt(text, at))
    else if (sound !== '0' && sound !== soundAt(text, at - 1)) code += sound
  }
  return code === '' ? '' : code.padEnd(4, '0')
}

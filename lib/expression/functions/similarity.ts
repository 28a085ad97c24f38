import { onDemand } from '../../data/on-demand.js'
import { Problem } from '../../data/problem.js'
import { MAX_EDIT_LENGTH } from '../limits.js'

const editDistance = onDemand<typeof import('fastest-levenshtein')>('fastest-levenshtein')

export function levenshtein(a: string, b: string): number {
  if (Math.max(a.length, b.length) > MAX_EDIT_LENGTH) {
    throw new Problem('too_long', `LEVENSHTEIN takes texts of at most ${MAX_EDIT_LENGTH} characters`)
  }
  if (!/[\ud800-\udfff]/.test(a + b)) return editDistance().distance(a, b)
  // The package counts UTF-16 units, so each distinct character is given a single one.
  const units = new Map([...new Set([...a, ...b])].map((character, unit) => [character, String.fromCharCode(unit)]))
  const narrowed = (text: string) => Array.from(text, (character) => units.get(character)).join('')
  return editDistance().distance(narrowed(a), narrowed(b))
}

/** The class of each letter from A to Z. Vowels, H, W and Y are 0. */
const soundClasses = '01230120022455012623010202'

const soundOf = (character: string) =>
  /[A-Z]/.test(character) ? soundClasses[character.charCodeAt(0) - 65] : character

/** As PostgreSQL's fuzzystrmatch has it: a letter counts unless the character just before it is of the same class. */
export function soundex(text: string): string {
  const letters = text.replace(/^[^a-z]+/i, '').replace(/[a-z]+/g, (run) => run.toUpperCase())
  if (letters === '') return ''
  let code = letters[0]
  for (let at = 1; at < letters.length && code.length < 4; at++) {
    const sound = soundOf(letters[at])
    if (/[A-Z]/.test(letters[at]) && sound !== '0' && sound !== soundOf(letters[at - 1])) code += sound
  }
  return code.padEnd(4, '0')
}

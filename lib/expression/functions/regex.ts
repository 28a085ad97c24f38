import { Problem, quoted } from '../../data/problem.js'
import { cache } from '../cache.js'
import { spellingsOf } from '../kernels/match.js'
import { concatenate, widthAt } from './characters.js'

/** What PostgreSQL writes differently from JavaScript. */
const translations: Record<string, string> = {
  '[:alpha:]': '\\p{L}',
  '[:alnum:]': '\\p{L}\\d',
  '[:digit:]': '\\d',
  '[:lower:]': '\\p{Ll}',
  '[:upper:]': '\\p{Lu}',
  '[:space:]': '\\s',
  '[:blank:]': ' \\t',
  '[:punct:]': '\\p{P}\\p{S}',
  '[:cntrl:]': '\\p{Cc}',
  '[:xdigit:]': '\\dA-Fa-f',
  '\\y': '\\b',
  '\\m': '\\b(?=\\w)',
  '\\M': '\\b(?<=\\w)',
  '\\A': '^',
  '\\Z': '$',
}

function translate(part: string): string {
  // In Unicode mode JavaScript refuses needless escapes such as \- and \_, but takes any character by its number.
  const escapesSymbol = /^\\[ -/:-@[-`{-~]$/.test(part)
  return translations[part] ?? (escapesSymbol ? `\\x${part.charCodeAt(1).toString(16)}` : part)
}

/** An escape, a class or a count, which are kept as they are; then a stray bracket; then an accented letter. */
const regexPart =
  /(\\[pPu]\{[\w=]+\}|\\.|\[(?:\\.|[^\]\\])*\]?|\{\d+,?\d*\})|([{}\]])|[a-zA-Z][\u0300-\u036f]+|[^\0-\x7f]/gsu

function adapt(part: string, kept?: string, stray?: string): string {
  if (kept) return part
  return stray ? `\\${stray}` : `(?:${spellingsOf(part).join('|')})`
}

function compileRegex(pattern: string, flags: string): RegExp {
  const source = pattern.replace(/\[:[a-z]+:\]|\\./gs, translate).replace(regexPart, adapt)
  try {
    const ignoresCase = flags.includes('i') || source.startsWith('(?i)')
    const regex = new RegExp(
      source.replace(/^\(\?i\)/, ''),
      `su${ignoresCase ? 'i' : ''}${flags.includes('g') ? 'g' : ''}`,
    )
    // V8 finds that an expression is too large only when it first runs.
    regex.test('')
    regex.lastIndex = 0
    return regex
  } catch (error) {
    const reason = (error as Error).message.split(': ').at(-1)?.toLowerCase()
    throw new Problem('bad_pattern', `${quoted(pattern)} is not a regular expression: ${reason}`)
  }
}

const MOST_REGEXES = 256
const regexes = cache<RegExp>(MOST_REGEXES)

/** Row after row asks for the same one, and making its key would cost more than most matches. */
let latest: { pattern: string; flags: string; regex: RegExp } | undefined

export function regexOf(pattern: string, flags: string): RegExp {
  if (latest?.pattern !== pattern || latest.flags !== flags) {
    latest = { pattern, flags, regex: regexes(`${flags}/${pattern}`, () => compileRegex(pattern, flags)) }
  }
  return latest.regex
}

export const regexWith =
  (flags: string) =>
  (pattern: string): RegExp =>
    regexOf(pattern, flags)

/** A pattern whose flags come in another argument. It is compiled here only to find its faults early. */
export function checkedPattern(pattern: string): string {
  regexOf(pattern, '')
  return pattern
}

export const flagsAmong =
  (allowed: string) =>
  (flags: string): string => {
    if ([...flags].every((flag) => allowed.includes(flag))) return flags
    throw new Problem('bad_argument', `${quoted(flags)} has a flag other than ${[...allowed].join(' and ')}`)
  }

/** Texts, and the numbers of the groups that stand between them. */
type Replacement = (string | number)[]

/** `\1` to `\9` stand for groups, `\&` for the match and `\\` for a backslash. */
export const parseReplacement = (source: string): Replacement =>
  source.split(/\\([1-9&\\])/).map((piece, index) => (index % 2 === 0 || piece === '\\' ? piece : Number(piece) || 0))

export function replaceMatches(text: string, regex: RegExp, replacement: Replacement): string {
  let result = ''
  let at = 0
  regex.lastIndex = 0
  for (let match = regex.exec(text); match; match = regex.global ? regex.exec(text) : null) {
    result += text.slice(at, match.index)
    for (const piece of replacement)
      result = concatenate(result, typeof piece === 'string' ? piece : (match[piece] ?? ''))
    at = match.index + match[0].length
    if (match[0] === '') regex.lastIndex = at + widthAt(text, at)
  }
  return concatenate(result, text.slice(at))
}

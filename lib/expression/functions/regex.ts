import type { ByteWriter } from '../../data/byte-writer.js'
import { Cell } from '../../data/cell.js'
import { Problem, quoted } from '../../data/problem.js'
import { cache } from '../cache.js'
import { ClassRuns } from '../kernels/class-runs.js'
import { concatenate, spellingsOf, widthAt } from './characters.js'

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

interface Compiled {
  pattern: string
  flags: string
  regex: RegExp
  runs: ClassRuns | undefined
}

const MOST_REGEXES = 256
const regexes = cache<Compiled>(MOST_REGEXES)

/** Row after row asks for the same one, and making its key would cost more than most matches. */
let latest: Compiled | undefined

function compiled(pattern: string, flags: string): Compiled {
  if (latest?.pattern === pattern && latest.flags === flags) return latest
  latest = lookUp(pattern, flags)
  return latest
}

const lookUp = (pattern: string, flags: string) =>
  regexes(`${flags}/${pattern}`, () => {
    const regex = compileRegex(pattern, flags)
    return { pattern, flags, regex, runs: ClassRuns.of(regex) }
  })

export const regexOf = (pattern: string, flags: string): RegExp => compiled(pattern, flags).regex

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

interface Replacement {
  /** Texts, and the numbers of the groups that stand between them. */
  pieces: (string | number)[]
  /** The one text, if there is no more to it. */
  plain: Cell | undefined
}

/** `\1` to `\9` stand for groups, `\&` for the match and `\\` for a backslash. */
export function parseReplacement(source: string): Replacement {
  const pieces = source
    .split(/\\([1-9&\\])/)
    .map((piece, index) => (index % 2 === 0 || piece === '\\' ? piece : Number(piece) || 0))
  return { pieces, plain: pieces.length === 1 && source.isWellFormed() ? Cell.of(source) : undefined }
}

export const appendReplaced = (out: ByteWriter, text: Cell, pattern: string, { plain }: Replacement, flags = '') =>
  plain && compiled(pattern, flags).runs?.replace(out, text, plain)

export function replaceMatches(text: string, regex: RegExp, { pieces }: Replacement): string {
  let result = ''
  let at = 0
  regex.lastIndex = 0
  for (let match = regex.exec(text); match; match = regex.global ? regex.exec(text) : null) {
    result += text.slice(at, match.index)
    for (const piece of pieces) result = concatenate(result, typeof piece === 'string' ? piece : (match[piece] ?? ''))
    at = match.index + match[0].length
    if (match[0] === '') regex.lastIndex = at + widthAt(text, at)
  }
  return concatenate(result, text.slice(at))
}

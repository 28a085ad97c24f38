import { onDemand } from '../../data/on-demand.js'
import { Problem } from '../../data/problem.js'
import type { Whole } from '../../data/whole.js'
import { spellingsOf } from '../kernels/match.js'
import {
  checkLength,
  concatenate,
  countCharacters,
  join,
  lower,
  slice,
  upper,
  widthAt,
  widthBefore,
} from './characters.js'
import { checkedPattern, flagsAmong, parseReplacement, regexOf, regexWith, replaceMatches } from './regex.js'
import { type BuiltIn, builtIn, signature } from './signature.js'
import { levenshtein, soundex } from './similarity.js'

const crypto = onDemand<typeof import('node:crypto')>('node:crypto')

const SPACE = 0x20

const badArgument = (message: string) => new Problem('bad_argument', message)

/** The spelling of `part` that `text` uses. */
function spelledIn(text: string, part: string): string {
  const forms = spellingsOf(part)
  return (forms.length > 1 && forms.find((form) => text.includes(form))) || part
}

const split = (text: string, separator: string) => (separator === '' ? [text] : text.split(spelledIn(text, separator)))

function substring(text: string, start: Whole, count?: Whole): string {
  if (count === undefined) return slice(text, Number(start) - 1)
  if (count < 0) throw badArgument('SUBSTRING cannot take a negative count')
  return slice(text, Number(start) - 1, Number(start) - 1 + Number(count))
}

const trim = (sides: { start?: true; end?: true }) =>
  signature(
    ['text', 'text'],
    'text',
    (text, characters = ' ') => {
      const isTrimmed = (at: number) =>
        characters === ' ' ? text.charCodeAt(at) === SPACE : characters.includes(text.slice(at, at + widthAt(text, at)))
      let [start, end] = [0, text.length]
      while (sides.start && start < end && isTrimmed(start)) start += widthAt(text, start)
      while (sides.end && start < end && isTrimmed(end - widthBefore(text, end))) end -= widthBefore(text, end)
      return text.slice(start, end)
    },
    { required: 1 },
  )

function repeat(text: string, count: Whole): string {
  const times = text === '' ? 0 : Math.max(Number(count), 0)
  checkLength(text.length * times)
  return text.repeat(times)
}

const pad = (attach: (text: string, padding: string) => string) =>
  signature(
    ['printed', 'int', 'text'],
    'text',
    (text, length, fill = ' ') => {
      const missing = Number(length) - countCharacters(text)
      if (missing <= 0 || fill === '') return slice(text, 0, Number(length))
      return attach(text, slice(repeat(fill, Math.ceil(missing / countCharacters(fill))), 0, missing))
    },
    { required: 2 },
  )

function position(text: string, part: string): number {
  const at = text.indexOf(spelledIn(text, part))
  return at < 0 ? 0 : countCharacters(text.slice(0, at)) + 1
}

function splitPart(text: string, separator: string, index: Whole): string {
  if (index === 0) throw badArgument('SPLIT_PART counts from 1, or from -1 at the end')
  if (index < 0 || separator === '') return split(text, separator).at(Number(index) - +(index > 0)) ?? ''
  const mark = spelledIn(text, separator)
  let start = 0
  for (let passed = 1; passed < index; passed++) {
    const at = text.indexOf(mark, start)
    if (at < 0) return ''
    start = at + mark.length
  }
  const end = text.indexOf(mark, start)
  return text.slice(start, end < 0 ? text.length : end)
}

function replace(text: string, part: string, replacement: string): string {
  const form = spelledIn(text, part)
  let result = ''
  let start = 0
  for (let at = form ? text.indexOf(form) : -1; at >= 0; at = text.indexOf(form, start)) {
    result = concatenate(result + text.slice(start, at), replacement)
    start = at + form.length
  }
  return concatenate(result, text.slice(start))
}

const charactersOf = (text: string) => [...text]

const codePointsOf = (text: string) => Array.from(text, (character) => character.codePointAt(0))

function translate(text: string, from: (number | undefined)[], to: string[]): string {
  let result = ''
  let start = 0
  for (let at = 0; at < text.length; at += widthAt(text, at)) {
    const place = from.indexOf(text.codePointAt(at))
    if (place < 0) continue
    result += text.slice(start, at) + (to[place] ?? '')
    start = at + widthAt(text, at)
  }
  return result + text.slice(start)
}

function listContains(list: string, item: string, separator = ','): boolean {
  const forms = spellingsOf(item.trim())
  return list !== '' && split(list, separator).some((each) => forms.includes(each.trim()))
}

function mask(text: string, first: Whole = 0, last: Whole = 0, mark = '*'): string {
  if (first < 0 || last < 0) throw badArgument('MASK cannot take a negative count')
  const length = countCharacters(text)
  const hidden = length - Number(first) - Number(last)
  // A text that is too short to keep anything of must not come out in the clear.
  if (hidden <= 0) return repeat(mark, length)
  return slice(text, 0, Number(first)) + repeat(mark, hidden) + slice(text, length - Number(last))
}

function characterOf(code: Whole): string {
  if (code >= 1 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff)) return String.fromCodePoint(Number(code))
  throw badArgument(`${code} is not the code of a character`)
}

const capitalise = (word: string) => upper(word.slice(0, widthAt(word, 0))) + lower(word.slice(widthAt(word, 0)))

const hasPart = (test: (text: string, part: string) => boolean) =>
  signature(['text', 'text'], 'bool', (text, part) => spellingsOf(part).some((form) => test(text, form)))

const digest = (algorithm: string) =>
  (['bytes', 'text', 'printed'] as const).map((type) =>
    signature([type], 'text', (data) => crypto().hash(algorithm, data)),
  )

const skipsNulls = { repeats: true, seesNull: true }

// biome-ignore format: each function reads best as its usage and summary, and then its signatures
export const textFunctions: BuiltIn[] = [
  builtIn('UPPER(text)', 'The text in capitals.',
    signature(['text'], 'text', upper)),
  builtIn('LOWER(text)', 'The text in small letters.',
    signature(['text'], 'text', lower)),
  builtIn('INITCAP(text)', 'Each word with a capital, and then small letters.',
    signature(['text'], 'text', (text) => text.replace(/[\p{L}\p{M}\p{N}]+/gu, capitalise))),
  builtIn('LENGTH(text)', 'The number of characters, or of bytes.',
    signature(['text'], 'int', countCharacters),
    signature(['bytes'], 'int', (bytes) => bytes.length)),
  builtIn('OCTET_LENGTH(text)', 'The number of bytes in UTF-8.',
    signature(['text'], 'int', (text) => Buffer.byteLength(text)),
    signature(['bytes'], 'int', (bytes) => bytes.length)),
  builtIn('TRIM(text[, characters])', 'Without spaces, or those characters, at either end.',
    trim({ start: true, end: true })),
  builtIn('LTRIM(text[, characters])', 'Without spaces, or those characters, at the start.',
    trim({ start: true })),
  builtIn('RTRIM(text[, characters])', 'Without spaces, or those characters, at the end.',
    trim({ end: true })),
  builtIn('LPAD(value, length[, fill])', 'Filled at the start, or cut, to a length.',
    pad((text, padding) => padding + text)),
  builtIn('RPAD(value, length[, fill])', 'Filled at the end, or cut, to a length.',
    pad((text, padding) => text + padding)),
  builtIn('LEFT(text, count)', 'The first characters. A negative count leaves that many off the end.',
    signature(['text', 'int'], 'text', (text, count) =>
      slice(text, 0, Number(count) + (count < 0 ? countCharacters(text) : 0)))),
  builtIn('RIGHT(text, count)', 'The last characters. A negative count leaves that many off the start.',
    signature(['text', 'int'], 'text', (text, count) =>
      slice(text, (count < 0 ? 0 : countCharacters(text)) - Number(count)))),
  builtIn('SUBSTRING(text, start[, count])', 'The characters from a position, counting from 1.',
    signature(['text', 'int', 'int'], 'text', substring, { required: 2 })),
  builtIn('CONCAT(value, …)', 'The values joined as text, skipping nulls.',
    signature(['printed'], 'text', (...parts) => join(parts), skipsNulls)),
  builtIn('CONCAT_WS(separator, value, …)', 'The values joined with a separator, skipping nulls.',
    signature(['text', 'printed'], 'text', (separator, ...parts) =>
      separator === null ? null : join(parts, separator), skipsNulls)),
  builtIn('REPLACE(text, part, replacement)', 'With every occurrence of a part replaced.',
    signature(['text', 'text', 'text'], 'text', replace)),
  builtIn('TRANSLATE(text, from, to)', 'With each character of one list replaced by its match in the other.',
    signature(['text', codePointsOf, charactersOf], 'text', translate)),
  builtIn('MASK(value[, first[, last[, mark]]])', 'With * or a mark for each character but so many first and last ones.',
    signature(['printed', 'int', 'int', 'text'], 'text', mask, { required: 1 })),
  builtIn('REPEAT(text, count)', 'The text, so many times over.',
    signature(['text', 'int'], 'text', repeat)),
  builtIn('REVERSE(text)', 'The characters in the opposite order.',
    signature(['text'], 'text', (text) => charactersOf(text).reverse().join(''))),
  builtIn('STRPOS(text, part)', 'Where a part first occurs, counting from 1, or else 0.',
    signature(['text', 'text'], 'int', position)),
  builtIn('SPLIT_PART(text, separator, index)', 'One of the pieces, counting from 1, or from -1 at the end.',
    signature(['text', 'text', 'int'], 'text', splitPart)),
  builtIn('STARTS_WITH(text, part)', 'Whether the text starts with a part.',
    hasPart((text, part) => text.startsWith(part))),
  builtIn('ENDS_WITH(text, part)', 'Whether the text ends with a part.',
    hasPart((text, part) => text.endsWith(part))),
  builtIn('CONTAINS(text, part)', 'Whether a part occurs in the text.',
    hasPart((text, part) => text.includes(part))),
  builtIn('LIST_CONTAINS(list, item[, separator])', 'Whether a list such as \'a, b\' has an item, spaces around it aside.',
    signature(['text', 'printed', 'text'], 'bool', listContains, { required: 2 })),
  builtIn('REGEXP_LIKE(text, pattern[, flags])', 'Whether a regular expression matches. The flag i ignores case.',
    signature(['text', checkedPattern, flagsAmong('i')], 'bool', (text, pattern, flags = '') =>
      regexOf(pattern, flags).test(text), { required: 2 })),
  builtIn('REGEXP_SUBSTR(text, pattern)', 'The first match of a regular expression, or else null.',
    signature(['text', regexWith('')], 'text', (text, regex) => regex.exec(text)?.[0] ?? null)),
  builtIn('REGEXP_REPLACE(text, pattern, replacement[, flags])',
    'With the first match replaced, or every match given the flag g. \\1 stands for a group.',
    signature(['text', checkedPattern, parseReplacement, flagsAmong('gi')], 'text', (text, pattern, replacement, flags = '') =>
      replaceMatches(text, regexOf(pattern, flags), replacement), { required: 3 })),
  builtIn('ASCII(text)', 'The code point of the first character.',
    signature(['text'], 'int', (text) => text.codePointAt(0) ?? 0)),
  builtIn('CHR(code)', 'The character with a code point.',
    signature(['int'], 'text', characterOf)),
  builtIn('SOUNDEX(text)', 'A four-character code for how an English name sounds.',
    signature(['text'], 'text', soundex)),
  builtIn('LEVENSHTEIN(text, text)', 'How many characters must be added, removed or changed to make one the other.',
    signature(['text', 'text'], 'int', levenshtein)),
  builtIn('MD5(value)', 'The MD5 hash of bytes, or of text in UTF-8, in hexadecimal.',
    digest('md5')),
  builtIn('SHA256(value)', 'The SHA-256 hash of bytes, or of text in UTF-8, in hexadecimal.',
    digest('sha256')),
]

import type { Cell } from '../../data/cell.js'
import { onDemand } from '../../data/on-demand.js'
import { appendLower, appendUpper } from '../kernels/letter-case.js'
import * as utf8 from '../kernels/utf8.js'
import { countCharacters, join, lower, type Sides, spellingsOf, upper } from './characters.js'
import {
  appendReplaced,
  checkedPattern,
  flagsAmong,
  parseReplacement,
  regexOf,
  regexWith,
  replaceMatches,
} from './regex.js'
import { type BuiltIn, builtIn, signature } from './signature.js'
import { levenshtein, levenshteinOfCells, soundex } from './similarity.js'
import * as strings from './strings.js'

const crypto = onDemand<typeof import('node:crypto')>('node:crypto')

const trim = (sides: Sides) =>
  signature(['text', 'text'], 'text', strings.trim(sides), { required: 1, utf8: utf8.trim(sides) })

const pad = (attach: (text: string, padding: string) => string) =>
  signature(['printed', 'int', 'text'], 'text', strings.pad(attach), { required: 2 })

const hasPart = (
  test: (text: string, part: string) => boolean,
  onCells: (text: Cell, part: Cell) => boolean | undefined,
) =>
  signature(['text', 'text'], 'bool', (text, part) => spellingsOf(part).some((form) => test(text, form)), {
    utf8: onCells,
  })

const digest = (algorithm: string) =>
  (['bytes', 'text', 'printed'] as const).map((type) =>
    signature([type], 'text', (data) => crypto().hash(algorithm, data)),
  )

const skipsNulls = { repeats: true, seesNull: true }

// biome-ignore format: each function reads best as its usage and summary, and then its signatures
export const textFunctions: BuiltIn[] = [
  builtIn('UPPER(text)', 'The text in capitals.',
    signature(['text'], 'text', upper, { utf8: appendUpper })),
  builtIn('LOWER(text)', 'The text in small letters.',
    signature(['text'], 'text', lower, { utf8: appendLower })),
  builtIn('INITCAP(text)', 'Each word with a capital, and then small letters.',
    signature(['text'], 'text', (text) => text.replace(/[\p{L}\p{M}\p{N}]+/gu, strings.capitalise))),
  builtIn('LENGTH(text)', 'The number of characters, or of bytes.',
    signature(['text'], 'int', countCharacters, { utf8: utf8.countCharacters }),
    signature(['bytes'], 'int', (bytes) => bytes.length)),
  builtIn('OCTET_LENGTH(text)', 'The number of bytes in UTF-8.',
    signature(['text'], 'int', (text) => Buffer.byteLength(text), { utf8: ({ start, end }) => end - start }),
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
    signature(['text', 'int'], 'text', strings.left, { utf8: utf8.left })),
  builtIn('RIGHT(text, count)', 'The last characters. A negative count leaves that many off the start.',
    signature(['text', 'int'], 'text', strings.right, { utf8: utf8.right })),
  builtIn('SUBSTRING(text, start[, count])', 'The characters from a position, counting from 1.',
    signature(['text', 'int', 'int'], 'text', strings.substring, { required: 2, utf8: utf8.substring })),
  builtIn('CONCAT(value, …)', 'The values joined as text, skipping nulls.',
    signature(['printed'], 'text', (...parts) => join(parts), { ...skipsNulls, utf8: utf8.concat })),
  builtIn('CONCAT_WS(separator, value, …)', 'The values joined with a separator, skipping nulls.',
    signature(['text', 'printed'], 'text', (separator, ...parts) =>
      separator === null ? null : join(parts, separator), skipsNulls)),
  builtIn('REPLACE(text, part, replacement)', 'With every occurrence of a part replaced.',
    signature(['text', 'text', 'text'], 'text', strings.replace, { utf8: utf8.replace })),
  builtIn('TRANSLATE(text, from, to)', 'With each character of one list replaced by its match in the other.',
    signature(['text', strings.codePointsOf, strings.charactersOf], 'text', strings.translate)),
  builtIn('MASK(value[, first[, last[, mark]]])', 'With * or a mark for each character but so many first and last ones.',
    signature(['printed', 'int', 'int', 'text'], 'text', strings.mask, { required: 1 })),
  builtIn('REPEAT(text, count)', 'The text, so many times over.',
    signature(['text', 'int'], 'text', strings.repeat)),
  builtIn('REVERSE(text)', 'The characters in the opposite order.',
    signature(['text'], 'text', (text) => strings.charactersOf(text).reverse().join(''))),
  builtIn('STRPOS(text, part)', 'Where a part first occurs, counting from 1, or else 0.',
    signature(['text', 'text'], 'int', strings.position, { utf8: utf8.position })),
  builtIn('SPLIT_PART(text, separator, index)', 'One of the pieces, counting from 1, or from -1 at the end.',
    signature(['text', 'text', 'int'], 'text', strings.splitPart, { utf8: utf8.splitPart })),
  builtIn('STARTS_WITH(text, part)', 'Whether the text starts with a part.',
    hasPart((text, part) => text.startsWith(part), utf8.startsWith)),
  builtIn('ENDS_WITH(text, part)', 'Whether the text ends with a part.',
    hasPart((text, part) => text.endsWith(part), utf8.endsWith)),
  builtIn('CONTAINS(text, part)', 'Whether a part occurs in the text.',
    hasPart((text, part) => text.includes(part), utf8.contains)),
  builtIn('LIST_CONTAINS(list, item[, separator])', 'Whether a JSON array, or a list such as \'a, b\', has an item, spaces around it aside.',
    signature(['text', 'printed', 'text'], 'bool', strings.listContains, { required: 2 })),
  builtIn('REGEXP_LIKE(text, pattern[, flags])', 'Whether a regular expression matches. The flag i ignores case.',
    signature(['text', checkedPattern, flagsAmong('i')], 'bool', (text, pattern, flags = '') =>
      regexOf(pattern, flags).test(text), { required: 2 })),
  builtIn('REGEXP_SUBSTR(text, pattern)', 'The first match of a regular expression, or else null.',
    signature(['text', regexWith('')], 'text', (text, regex) => regex.exec(text)?.[0] ?? null)),
  builtIn('REGEXP_REPLACE(text, pattern, replacement[, flags])',
    'With the first match replaced, or every match given the flag g. \\1 stands for a group.',
    signature(['text', checkedPattern, parseReplacement, flagsAmong('gi')], 'text', (text, pattern, replacement, flags = '') =>
      replaceMatches(text, regexOf(pattern, flags), replacement), { required: 3, utf8: appendReplaced })),
  builtIn('ASCII(text)', 'The code point of the first character.',
    signature(['text'], 'int', (text) => text.codePointAt(0) ?? 0)),
  builtIn('CHR(code)', 'The character with a code point.',
    signature(['int'], 'text', strings.characterOf)),
  builtIn('SOUNDEX(text)', 'A four-character code for how an English name sounds.',
    signature(['text'], 'text', soundex)),
  builtIn('LEVENSHTEIN(text, text)', 'How many characters must be added, removed or changed to make one the other.',
    signature(['text', 'text'], 'int', levenshtein, { utf8: levenshteinOfCells })),
  builtIn('MD5(value)', 'The MD5 hash of bytes, or of text in UTF-8, in hexadecimal.',
    digest('md5')),
  builtIn('SHA256(value)', 'The SHA-256 hash of bytes, or of text in UTF-8, in hexadecimal.',
    digest('sha256')),
]

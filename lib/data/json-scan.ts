// Validates JSON where it lies, as strictly as `JSON.parse`, and its UTF-8 too. Each function looks at `bytes` from
// `at` up to `end`, and gives the position after what it has passed over. On a fault it gives a negative number:
// `~position`, where a position of `end` means that the bytes ran out, or else `TOO_DEEP`.

import { isDigit } from './digits.js'

/** The most levels of objects and arrays in one record, the record included. */
export const MOST_DEPTH = 512
export const TOO_DEEP = -(2 ** 30)

export const QUOTE = 0x22
export const COMMA = 0x2c
const COLON = 0x3a
export const BACKSLASH = 0x5c
export const OPEN_BRACE = 0x7b
export const CLOSE_BRACE = 0x7d
export const OPEN_BRACKET = 0x5b
export const CLOSE_BRACKET = 0x5d
export const LF = 0x0a
export const CR = 0x0d

const bytesOf = (text: string) => new Uint8Array(Buffer.from(text))
const [TRUE, FALSE, NULL] = ['true', 'false', 'null'].map(bytesOf)
const escapes = bytesOf('"\\/bfnrt')

const isHex = (byte: number) => isDigit(byte) || ((byte | 0x20) - 0x61) >>> 0 <= 5

export const isSpace = (byte: number): boolean =>
  byte <= 0x20 && (byte === 0x20 || byte === LF || byte === CR || byte === 9)

/** With `isOneLine` it stops at a line feed. */
export function skipSpace(bytes: Uint8Array, at: number, end: number, isOneLine = false): number {
  while (at < end && isSpace(bytes[at]) && !(isOneLine && bytes[at] === LF)) at++
  return at
}

/** From just after a backslash. */
function skipEscape(bytes: Uint8Array, at: number, end: number): number {
  if (at === end) return ~at
  if (bytes[at] !== 0x75) return bytes[at] === QUOTE || escapes.includes(bytes[at]) ? at + 1 : ~at
  for (let digit = at + 1; digit < at + 5; digit++) if (digit === end || !isHex(bytes[digit])) return ~digit
  return at + 5
}

/** Characters beyond ASCII. Overlong forms, surrogates and anything past U+10FFFF are faults. */
function skipWide(bytes: Uint8Array, at: number, end: number): number {
  do {
    const lead = bytes[at]
    if (lead < 0xc2 || lead > 0xf4) return ~at
    const next = at + (lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4)
    if (next > end) return ~end
    const least = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80
    const most = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf
    if (bytes[at + 1] < least || bytes[at + 1] > most) return ~at
    for (at += 2; at < next; at++) if ((bytes[at] & 0xc0) !== 0x80) return ~at
  } while (at < end && bytes[at] >= 0x80)
  return at
}

/**
 * Marks the bytes of a word that a string cannot hold as they are: a quote, a backslash or a control character. Only
 * the lowest mark can be trusted. The first xor makes the quote the neighbour of the control characters.
 */
export const specialsIn = (word: number): number =>
  (((word ^ 0x02020202) - 0x21212121) | 0 | (((word ^ 0x5c5c5c5c) - 0x01010101) | 0)) & ~word & 0x80808080

/** The place in its word of the lowest marked byte. */
export const firstMarked = (marks: number): number => (31 - Math.clz32(marks & (0 - marks))) >> 3

/** `specialsIn(word)` and `firstMarked(marks)` for generated code, which is too long for V8 to inline calls into. */
export const marksCode = {
  specials:
    '(((((word ^ 0x02020202) - 0x21212121) | 0) | (((word ^ 0x5c5c5c5c) - 0x01010101) | 0)) & ~word & 0x80808080)',
  first: '((31 - Math.clz32(marks & (0 - marks))) >> 3)',
}

/** From just after the opening quote. */
export function skipString(bytes: Uint8Array, view: DataView, at: number, end: number): number {
  while (at < end) {
    if (((at + 4) | 0) <= end) {
      const word = view.getInt32(at, true)
      const marks = specialsIn(word) | (word & 0x80808080)
      if (marks === 0) {
        at = (at + 4) | 0
        continue
      }
      at = (at + firstMarked(marks)) | 0
    }
    const byte = bytes[at]
    if (byte === QUOTE) return (at + 1) | 0
    if (byte === BACKSLASH) at = skipEscape(bytes, at + 1, end)
    else if (byte >= 0x80) at = skipWide(bytes, at, end)
    else at = byte < 0x20 ? ~at : at + 1
    if (at < 0) return at
  }
  return ~end
}

/** One or more. */
function skipDigits(bytes: Uint8Array, start: number, end: number): number {
  let at = start
  while (at < end && isDigit(bytes[at])) at = (at + 1) | 0
  return at > start ? at : ~at
}

function skipExponent(bytes: Uint8Array, at: number, end: number): number {
  return skipDigits(bytes, at < end && (bytes[at] === 0x2b || bytes[at] === 0x2d) ? at + 1 : at, end)
}

export function skipNumber(bytes: Uint8Array, at: number, end: number): number {
  if (bytes[at] === 0x2d && ++at === end) return ~at
  at = bytes[at] === 0x30 ? at + 1 : skipDigits(bytes, at, end)
  if (at >= 0 && at < end && bytes[at] === 0x2e) at = skipDigits(bytes, at + 1, end)
  return at >= 0 && at < end && (bytes[at] | 0x20) === 0x65 ? skipExponent(bytes, at + 1, end) : at
}

function skipWord(word: Uint8Array, bytes: Uint8Array, at: number, end: number): number {
  for (let i = 1; i < word.length; i++) if (at + i === end || bytes[at + i] !== word[i]) return ~(at + i)
  return at + word.length
}

/** A key, with its quotes. */
export const skipKey = (bytes: Uint8Array, view: DataView, at: number, end: number): number =>
  at < end && bytes[at] === QUOTE ? skipString(bytes, view, at + 1, end) : ~at

/** From the end of a key to the start of its value. */
export function skipColon(bytes: Uint8Array, at: number, end: number, isOneLine = false): number {
  const colon = skipSpace(bytes, at, end, isOneLine)
  return colon < end && bytes[colon] === COLON ? skipSpace(bytes, colon + 1, end, isOneLine) : ~colon
}

function skipNested(
  bytes: Uint8Array,
  view: DataView,
  at: number,
  end: number,
  depth: number,
  isOneLine: boolean,
): number {
  if (depth > MOST_DEPTH) return TOO_DEEP
  const close = bytes[at] === OPEN_BRACE ? CLOSE_BRACE : CLOSE_BRACKET
  at = skipSpace(bytes, at + 1, end, isOneLine)
  if (at < end && bytes[at] === close) return at + 1
  for (;;) {
    if (close === CLOSE_BRACE) {
      at = skipKey(bytes, view, at, end)
      if (at >= 0) at = skipColon(bytes, at, end, isOneLine)
    }
    if (at >= 0) at = skipValue(bytes, view, at, end, depth, isOneLine)
    if (at < 0) return at
    at = skipSpace(bytes, at, end, isOneLine)
    if (at === end) return ~at
    if (bytes[at] !== COMMA) return bytes[at] === close ? at + 1 : ~at
    at = skipSpace(bytes, at + 1, end, isOneLine)
  }
}

/** Any value that starts right at `at`, inside `depth` objects and arrays. With `isOneLine`, a line feed is a fault. */
export function skipValue(
  bytes: Uint8Array,
  view: DataView,
  at: number,
  end: number,
  depth: number,
  isOneLine = false,
): number {
  if (at >= end) return ~end
  const first = bytes[at]
  if (first === QUOTE) return skipString(bytes, view, at + 1, end)
  if (first <= 0x39) return skipNumber(bytes, at, end)
  if (first === OPEN_BRACE || first === OPEN_BRACKET) return skipNested(bytes, view, at, end, depth + 1, isOneLine)
  const word = first === NULL[0] ? NULL : first === TRUE[0] ? TRUE : FALSE
  return first === word[0] ? skipWord(word, bytes, at, end) : ~at
}

/** The text of a valid string, given with its quotes. */
export function stringAt(buffer: Buffer, start: number, end: number): string {
  const content = buffer.toString('utf8', start + 1, end - 1)
  return content.includes('\\') ? JSON.parse(`"${content}"`) : content
}

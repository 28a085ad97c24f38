// What untyped text could be stored as with nothing lost. This is far stricter than what `convert` can read.

import { Cell } from './cell.js'
import { bufferOf } from './convert.js'
import { type Evidence, noEvidence, noteDigits, provesText, Seen } from './evidence.js'
import { dateReadings } from './parse-date.js'
import { scan } from './scan.js'
import { newNumbers, type Rows, type Spans, type Values } from './vector.js'
import { fitsInt64 } from './whole.js'

const ZERO = 0x30
const MINUS = 0x2d
const POINT = 0x2e
const COMMA = 0x2c
/** Any whole number of this many digits fits in 64 bits. */
const INT_DIGITS = 18
/** A float holds any number of this many digits. */
const FLOAT_DIGITS = 15
const MOST_REMEMBERED_WORDS = 20_000

/** Adds a number that is spelled as it would be written, but for its mark. Gives false for anything else. */
export function addPlainNumber(evidence: Evidence, bytes: Uint8Array, start: number, end: number): boolean {
  const first = bytes[start] === MINUS ? start + 1 : start
  let at = first
  while (at < end && (bytes[at] - ZERO) >>> 0 <= 9) at++
  const digits = at - first
  const belowOne = bytes[first] === ZERO
  if (digits === 0 || (belowOne && digits > 1)) return false

  let kinds: number = Seen.int
  let scale = 0
  if (at < end) {
    const mark = bytes[at++]
    scale = end - at
    while (at < end && (bytes[at] - ZERO) >>> 0 <= 9) at++
    if (at < end || scale === 0 || (mark !== POINT && mark !== COMMA)) return false
    if (scale === 3 && digits <= 3 && !belowOne) kinds = mark === POINT ? Seen.pointOrGroup : Seen.commaOrGroup
    else kinds = mark === POINT ? Seen.point : Seen.comma
  } else if (digits > INT_DIGITS && !isInt64(bytes, start, end)) kinds = Seen.point
  if (belowOne && first > start && isZero(bytes, end - scale, end)) return false
  evidence.kinds |= digits + scale > FLOAT_DIGITS ? kinds | Seen.long : kinds
  noteDigits(evidence, digits, scale)
  return true
}

const isInt64 = (bytes: Uint8Array, start: number, end: number) =>
  end - start <= INT_DIGITS + 2 && fitsInt64(BigInt(bufferOf(bytes).toString('latin1', start, end)))

const isZero = (bytes: Uint8Array, start: number, end: number) =>
  bytes.subarray(start, end).every((byte) => byte === ZERO)

const truths = new Set(['true', 'false', 'True', 'False', 'TRUE', 'FALSE'])
const zoneOffset = /:.*[-+](?!00(:?00)?$)/

function kindsOfDate(text: string): number {
  const readings = text === text.trim() && !/^\d{8}/.test(text) ? dateReadings(text) : undefined
  // A timestamp is kept in UTC, which would lose an offset.
  if (!readings || readings.shortYear || zoneOffset.test(text)) return Seen.text
  const { dmy, mdy, micros } = readings
  const hasTime = text.includes(':')
  if (!hasTime && micros !== 0) return Seen.text
  const order = dmy === mdy ? 0 : mdy === undefined ? Seen.dmy : dmy === undefined ? Seen.mdy : Seen.eitherOrder
  return order | (hasTime ? Seen.timestamp : Seen.date)
}

const kindsOfWords = new Map<string, number>()

/** The kinds of a text that is neither blank nor a plain number. */
function kindsOfWord(text: string): number {
  let kinds = truths.has(text) ? Seen.bool : kindsOfWords.get(text)
  if (kinds === undefined) {
    if (kindsOfWords.size === MOST_REMEMBERED_WORDS) kindsOfWords.clear()
    kinds = kindsOfDate(text)
    // The copy keeps a slice from holding on to the text around it.
    if (kinds !== Seen.text) kindsOfWords.set(Buffer.from(text).toString(), kinds)
  }
  return kinds
}

/** Adds the leading cells that are blank or plain numbers, and counts them. */
function addNumbers(evidence: Evidence, cell: Cell, rows: Rows): number {
  const { bytes } = cell
  for (let i = 0; i < rows.length; i++) {
    if (!cell.seek(rows[i]) || cell.start === cell.end) continue
    if (!addPlainNumber(evidence, bytes, cell.start, cell.end)) return i
  }
  return rows.length
}

function judgeSpans(spans: Spans, rows: Rows): Evidence {
  const evidence = noEvidence()
  const cell = new Cell(spans)
  let left = rows.subarray(addNumbers(evidence, cell, rows))
  if (left.length === 0) return evidence
  evidence.kinds |= kindsOfWord(cell.text())
  if (provesText(evidence)) return evidence

  // The scanners pass over ISO 8601, of the kind that the first value has shown, and leave the rest.
  const size = rows[rows.length - 1] + 1
  if (evidence.kinds & Seen.date) left = scan(spans, left, newNumbers('date', size))
  if (evidence.kinds & Seen.timestamp) left = scan(spans, left, newNumbers('timestamp', size))
  for (let i = 0; i < left.length && !provesText(evidence); i++) {
    if (cell.seek(left[i]) && cell.start < cell.end) evidence.kinds |= kindsOfWord(cell.text())
  }
  return evidence
}

/** Judges untyped cells. It stops as soon as they must stay text. */
export function judgeText(vector: Spans | Values, rows: Rows): Evidence {
  if (vector.kind === 'spans') return judgeSpans(vector, rows)
  const evidence = noEvidence()
  for (let i = 0; i < rows.length && !provesText(evidence); i++) {
    const text = vector.values[rows[i]] as string | null | undefined
    if (!text) continue
    const bytes = new Uint8Array(Buffer.from(text))
    if (!addPlainNumber(evidence, bytes, 0, bytes.length)) evidence.kinds |= kindsOfWord(text)
  }
  return evidence
}

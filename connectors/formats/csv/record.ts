import { afterLineEnd, CR, LF, QUOTE, SPACE } from './syntax.js'

export const MOST_FIELDS = 100_000

/** A field without the spaces around its quotes, if it has any. */
export interface Field {
  start: number
  end: number
  quoted: boolean
}

export interface CsvRecord {
  start: number
  /** Before its line end. */
  end: number
  /** Where the next record starts. */
  next: number
  lines: number
  /** What the fields are ranges of. */
  bytes: Uint8Array
  fields: Field[]
  fault?: 'unclosed quote' | 'text after quote' | 'too many fields'
}

/** Gives nothing if the record may go on in bytes that have not come yet. */
export type RecordReader = (bytes: Uint8Array, start: number, last: boolean) => CsvRecord | undefined

function countLineEnds(bytes: Uint8Array, start: number, end: number): number {
  let count = 0
  for (let at = start; at < end; at++) if (bytes[at] === LF || (bytes[at] === CR && bytes[at + 1] !== LF)) count++
  return count
}

/** The position of the quote that closes the field opened at `open`, or -1. */
function closingQuote(bytes: Uint8Array, open: number): number {
  let at = bytes.indexOf(QUOTE, open + 1)
  while (at >= 0 && bytes[at + 1] === QUOTE) at = bytes.indexOf(QUOTE, at + 2)
  return at
}

/**
 * Reads one record carefully, as people write them: a quote may stand inside a bare field, and spaces around a quoted
 * one.
 */
export function readRecord(bytes: Uint8Array, start: number, delimiter: number, last: boolean): CsvRecord | undefined {
  const fields: Field[] = []
  let fault: CsvRecord['fault']
  const pastSpaces = (from: number) => {
    let at = from
    while (bytes[at] === SPACE && delimiter !== SPACE) at++
    return at
  }
  const endsField = (at: number) =>
    at >= bytes.length || bytes[at] === delimiter || bytes[at] === LF || bytes[at] === CR

  let at = start
  for (; ; at++) {
    const open = pastSpaces(at)
    const isKept = fields.length < MOST_FIELDS
    if (!isKept) fault ??= 'too many fields'
    if (bytes[open] === QUOTE) {
      const close = closingQuote(bytes, open)
      if (isKept) fields.push({ start: open, end: close + 1, quoted: true })
      at = close < 0 ? bytes.length : pastSpaces(close + 1)
      if (close < 0) fault = 'unclosed quote'
      else if (!endsField(at)) fault ??= 'text after quote'
      while (!endsField(at)) at++
    } else {
      const fieldStart = at
      while (!endsField(at)) at++
      if (isKept) fields.push({ start: fieldStart, end: at, quoted: false })
    }
    if (bytes[at] !== delimiter) break
  }
  const next = afterLineEnd(bytes, at, last)
  if (next === undefined) return undefined
  return { start, end: at, next, lines: 1 + countLineEnds(bytes, start, at), bytes, fields, fault }
}

/** Whether a field has nothing but unquoted spaces. */
export function isEmpty(bytes: Uint8Array, { start, end, quoted }: Field): boolean {
  for (let at = start; at < end; at++) if (bytes[at] !== SPACE && bytes[at] !== 0x09) return false
  return !quoted
}

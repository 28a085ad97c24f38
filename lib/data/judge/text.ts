// What untyped text could be stored as with nothing lost. This is far stricter than what `convert` can read.

import { Cell } from '../cell.js'
import { scanUsual } from '../mask/usual.js'
import { dateReadings } from '../parse-date.js'
import { scan } from '../scan.js'
import { plainNotation } from '../types.js'
import { newNumbers, type Rows, type Spans, type Values } from '../vector.js'
import { type Evidence, noEvidence, provesText, Seen, undressed } from './evidence.js'
import { addDressedNumber, addPlainNumber, addPlainNumbers } from './numbers.js'

const SPACE = 0x20
const MOST_REMEMBERED_WORDS = 20_000

const truths = new Set(['true', 'false', 'True', 'False', 'TRUE', 'FALSE'])
const zoneOffset = /:.*[-+](?!00(:?00)?$)/
/** 20240315 may be an id, and 2024.1.2 a version. */
const codeLike = /^\s*(?:\d{8}|\d{4}\.(?!\d\d\.\d\d))/

function kindsOfDate(text: string): number {
  const readings = codeLike.test(text) ? undefined : dateReadings(text)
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

/** Adds the cells of a column of numbers, and counts those before the first that is none. */
function addNumbers(evidence: Evidence, cell: Cell, rows: Rows): number {
  const { bytes } = cell
  for (let i = addPlainNumbers(evidence, cell, rows); i < rows.length; i++) {
    if (!cell.seek(rows[i]) || cell.start === cell.end) continue
    let { start, end } = cell
    while (start < end && bytes[start] === SPACE) start++
    while (start < end && bytes[end - 1] === SPACE) end--
    if (!addPlainNumber(evidence, bytes, start, end)) {
      if (!addDressedNumber(evidence, cell.text())) return i
    } else if (end - start < cell.end - cell.start) evidence.kinds |= Seen.dressed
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
  const judged = addWords(evidence, cell, left, showsOrder)
  if (judged === left.length || provesText(evidence)) return evidence

  // Dates that fit the order, and are spelled like one that has been judged, can add nothing.
  const notation = { ...plainNotation, dateOrder: evidence.kinds & Seen.dmy ? 'dmy' : 'mdy' } as const
  left = scanUsual({ ...spans, notation }, left.subarray(judged), newNumbers('timestamp', size), left[judged - 1])
  addWords(evidence, cell, left, () => false)
  return evidence
}

/** Whether some date fits only one order of day and month, and another differs between the two. */
const showsOrder = ({ kinds }: Evidence) => (kinds & (Seen.dmy | Seen.mdy)) !== 0 && (kinds & Seen.eitherOrder) !== 0

/** Adds cells until they prove text or `isEnough`, and counts them. */
function addWords(evidence: Evidence, cell: Cell, rows: Rows, isEnough: (evidence: Evidence) => boolean): number {
  for (let i = 0; i < rows.length; i++) {
    if (!cell.seek(rows[i]) || cell.start === cell.end) continue
    evidence.kinds |= kindsOfWord(cell.text())
    if (provesText(evidence) || isEnough(evidence)) return i + 1
  }
  return rows.length
}

function judgeValues({ values }: Values, rows: Rows): Evidence {
  const evidence = noEvidence()
  for (let i = 0; i < rows.length && !provesText(evidence); i++) {
    const text = values[rows[i]] as string | null | undefined
    if (!text) continue
    const bytes = new Uint8Array(Buffer.from(text))
    if (addPlainNumber(evidence, bytes, 0, bytes.length) || addDressedNumber(evidence, text)) continue
    evidence.kinds |= kindsOfWord(text)
  }
  return evidence
}

/** Judges untyped cells. It stops as soon as they must stay text. */
export function judgeText(vector: Spans | Values, rows: Rows): Evidence {
  const evidence = vector.kind === 'spans' ? judgeSpans(vector, rows) : judgeValues(vector, rows)
  return vector.notation?.dressed ? undressed(evidence, vector.notation.decimal) : evidence
}

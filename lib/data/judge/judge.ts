import { Cell } from '../cell.js'
import { typeOfJs } from '../convert.js'
import { type Decimal, decimalOf } from '../decimal.js'
import { branchesOf } from '../rows.js'
import type { Type } from '../types.js'
import { decimalAt, type Numbers, type Rows, type Spans, type Values, type Vector, valueAt } from '../vector.js'
import { fitsInt64 } from '../whole.js'
import { type Evidence, mergeEvidence, noEvidence, noteDigits, Seen } from './evidence.js'
import { addPlainNumber } from './numbers.js'
import { judgeText } from './text.js'

const kindsOfTypes: Record<Type, number> = {
  text: Seen.text,
  untyped: Seen.text,
  int: Seen.int,
  decimal: Seen.point,
  number: Seen.point,
  float: Seen.float,
  bool: Seen.bool,
  date: Seen.date,
  timestamp: Seen.timestamp,
  bytes: Seen.bytes,
  json: Seen.nested,
}

const digitsOf = ({ units }: Decimal) => String(units < 0 ? -units : units).length

/** Adds a number's digits, and whether a float would change it. */
function addDecimal(evidence: Evidence, value: Decimal): void {
  const digits = digitsOf(value)
  noteDigits(evidence, Math.max(1, digits - value.scale), value.scale)
  if (digits > 15) evidence.kinds |= Seen.long
}

function addJsValue(evidence: Evidence, value: unknown): void {
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) {
    evidence.kinds |= fitsInt64(value as bigint) ? Seen.int : Seen.point
    addDecimal(evidence, { units: value as bigint, scale: 0 })
  } else if (typeof value === 'number') evidence.kinds |= Seen.float
  else evidence.kinds |= kindsOfTypes[typeOfJs(value)]
}

const significantDigits = (text: string) => text.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '')

const survivesAsFloat = (text: string) => significantDigits(String(Number(text))) === significantDigits(text)

function addJsonNumber(evidence: Evidence, cell: Cell): void {
  const wasShort = (evidence.kinds & Seen.long) === 0
  if (addPlainNumber(evidence, cell.bytes, cell.start, cell.end)) {
    // Programs print floats with up to 17 digits.
    if (wasShort && evidence.kinds & Seen.long && survivesAsFloat(cell.text())) evidence.kinds &= ~Seen.long
    return
  }
  // It has an exponent, or is a negative zero.
  const exact = decimalOf(cell.text())
  evidence.kinds |= !exact ? Seen.nested : survivesAsFloat(cell.text()) ? Seen.float : Seen.point | Seen.long
  if (exact) noteDigits(evidence, Math.max(1, digitsOf(exact) - exact.scale), exact.scale)
}

function judgeJson(spans: Spans, rows: Rows): Evidence {
  const evidence = noEvidence()
  const cell = new Cell(spans)
  const { bytes } = spans
  for (let i = 0; i < rows.length; i++) {
    if (!cell.seek(rows[i])) continue
    const first = bytes[cell.start]
    if (cell.quoted) evidence.kinds |= Seen.text
    else if (first === 0x7b || first === 0x5b) evidence.kinds |= Seen.nested
    else if (first === 0x74 || first === 0x66) evidence.kinds |= Seen.bool
    else addJsonNumber(evidence, cell)
  }
  return evidence
}

function judgeScalars(vector: Numbers | Values, rows: Rows): Evidence {
  const evidence = noEvidence()
  const { type } = vector
  for (let i = 0; i < rows.length; i++) {
    const value = valueAt(vector, rows[i])
    if (value === null) continue
    if (type === 'json' || type === 'int') addJsValue(evidence, value)
    else {
      evidence.kinds |= kindsOfTypes[type]
      if (kindsOfTypes[type] === Seen.point) addDecimal(evidence, decimalAt(vector as Numbers, rows[i]))
    }
  }
  return evidence
}

/** Untyped cells are judged apart from the others, since they alone can fall back on being text. */
export interface Judgement {
  untyped: Evidence
  typed: Evidence
}

export const noJudgement: Judgement = { untyped: noEvidence(), typed: noEvidence() }

export const mergeJudgements = (a: Judgement, b: Judgement): Judgement => ({
  untyped: mergeEvidence(a.untyped, b.untyped),
  typed: mergeEvidence(a.typed, b.typed),
})

/** What kinds of value some rows of any vector hold. */
export function judge(vector: Vector, rows: Rows): Judgement {
  if (vector.kind === 'choice') {
    const branches = branchesOf(vector, rows).map((branch) => judge(branch.vector, branch.rows))
    return branches.reduce(mergeJudgements, noJudgement)
  }
  if (vector.kind === 'numbers') return { ...noJudgement, typed: judgeScalars(vector, rows) }
  if (vector.type === 'untyped') return { ...noJudgement, untyped: judgeText(vector, rows) }
  if (vector.kind === 'values') return { ...noJudgement, typed: judgeScalars(vector, rows) }
  return { ...noJudgement, typed: vector.syntax === 'json' ? judgeJson(vector, rows) : noEvidence(Seen.text) }
}

import { Cell } from '../../../../lib/data/cell.js'
import { decimalOf, decimalOfFloat, unitsAt } from '../../../../lib/data/decimal.js'
import { parseJson } from '../../../../lib/data/json.js'
import { type Rows, type Spans, type Values, valuesOf } from '../../../../lib/data/vector.js'

const longDigits = /[\d.]{17}/
const stringOrFraction = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d+[.eE][\d.eE+-]*)/g

function changesAsFloat(digits: string): boolean {
  const [exact, rounded] = [decimalOf(digits), decimalOfFloat(Number(digits))]
  if (!exact || !rounded) return true
  const scale = Math.max(exact.scale, rounded.scale)
  return unitsAt(exact, scale) !== unitsAt(rounded, scale)
}

const quoteIfChanged = (token: string, digits?: string) => (digits && changesAsFloat(digits) ? `"${token}"` : token)

/** Parses cells of JSON. A number that a float would change becomes a string, so a decimal field gets every digit. */
export function exactJson(spans: Spans, rows: Rows): Values {
  const cell = new Cell(spans)
  const values: unknown[] = []
  for (const row of rows) {
    if (!cell.seek(row)) continue
    const text = cell.text()
    if (cell.quoted) values[row] = text
    else values[row] = parseJson(longDigits.test(text) ? text.replace(stringOrFraction, quoteIfChanged) : text)
  }
  return valuesOf('json', values)
}

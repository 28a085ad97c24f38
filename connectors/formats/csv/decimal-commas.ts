import { encodingAfter } from '../../../lib/component/encoding-after.js'
import type { Encoder } from '../../../lib/component/format.js'
import type { Schema } from '../../../lib/component/schema.js'
import { type Print, printerOf } from '../../../lib/data/print.js'
import { branchesOf } from '../../../lib/data/rows.js'
import { printedBy } from '../../../lib/data/text-cells.js'
import { isScaled } from '../../../lib/data/types.js'
import type { Rows, Vector } from '../../../lib/data/vector.js'

const POINT = 0x2e
const COMMA = 0x2c

/** Commas are kept beside the source's own delimiter, or beside cells that may be copied with theirs. */
export function keptMark({ notation, columns, delimiter }: Schema, written: string): '.' | ',' {
  const copiesCells = columns.some(({ type, formerType }) => (formerType ?? type) === 'untyped')
  return notation?.showsCommas && (copiesCells || written === delimiter) ? ',' : '.'
}

const withComma =
  (print: Print): Print =>
  (out, row) => {
    const start = out.length
    print(out, row)
    for (let at = start; at < out.length; at++) if (out.bytes[at] === POINT) out.bytes[at] = COMMA
  }

function respelled(vector: Vector, rows: Rows): Vector {
  if (vector.kind === 'choice') {
    const branches = new Map(branchesOf(vector, rows).map((each) => [each.vector, respelled(each.vector, each.rows)]))
    return { ...vector, options: vector.options.map((option) => branches.get(option) ?? option) }
  }
  if (vector.kind === 'values' && vector.type === 'json') {
    const values = vector.values.map((value) => (typeof value === 'number' ? String(value).replace('.', ',') : value))
    return { ...vector, values }
  }
  const hasFractions = vector.kind === 'numbers' && (isScaled(vector.type) || vector.type === 'float')
  return hasFractions ? printedBy(withComma(printerOf(vector)), vector, rows) : vector
}

export const withDecimalCommas = (encoder: Encoder): Encoder =>
  encodingAfter(encoder, (batch) => ({
    ...batch,
    columns: new Map(Array.from(batch.columns, ([name, vector]) => [name, respelled(vector, batch.rows)])),
  }))

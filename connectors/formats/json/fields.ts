import type { Stored } from '../../../lib/component/schema.js'
import { keepsText, readStored, rowsThatFit } from '../../../lib/component/stored.js'
import { Cell } from '../../../lib/data/cell.js'
import { formatJson } from '../../../lib/data/json.js'
import { presenceOf } from '../../../lib/data/presence.js'
import { type Print, printerOf } from '../../../lib/data/print.js'
import type { Fail } from '../../../lib/data/problem.js'
import { rowsMarked } from '../../../lib/data/rows.js'
import { type Numbers, type Rows, type Spans, type Vector, valueAt } from '../../../lib/data/vector.js'
import { copyCsvText, copyOnOneLine } from './copy.js'

/** How a cell that needs no escapes can be copied: not at all, as a number, as a string, or as the JSON that it is. */
export const Copy = { never: 0, bare: 1, quoted: 2, json: 3 } as const

/** One column of a batch, ready to be written. */
export interface Field {
  name: string
  vector: Vector
  /** `,"name":` as eight bytes a number, and its length in bytes. */
  key: Float64Array
  keyLength: number
  /** Left out where every row has the field. */
  isPresent: ((row: number) => boolean) | undefined
  /** Writes any row's value. */
  print: Print
  copy: number
  /** What is copied. */
  spans: Spans | undefined
  cell: Cell
}

/** Untyped cells that are spelled as JSON numbers, and so need no decoding. */
type Numerals = Spans & { areNumerals: true }

const areNumerals = (spans: Spans) => 'areNumerals' in spans

/** The untyped cells of a vector, read as their stored type. Any other cells stay as they are. */
export function asStored(vector: Vector, stored: Stored | undefined, rows: Rows, size: number, fail: Fail): Vector {
  if (!stored || keepsText(stored)) return vector
  if (vector.kind !== 'choice' && vector.type !== 'untyped') return vector
  if (
    vector.kind === 'spans' &&
    (stored.type === 'int' || stored.type === 'decimal') &&
    vector.notation?.decimal !== ',' &&
    !vector.notation?.dressed
  ) {
    rowsThatFit(vector, stored, rows, fail)
    const numerals: Numerals = { ...vector, areNumerals: true }
    return numerals
  }
  if (vector.kind !== 'choice') return readStored(vector, stored, rows, size, fail)
  const options = vector.options.map((option, pick) =>
    asStored(option, stored, rowsMarked(rows, vector.picks, pick), size, fail),
  )
  return { ...vector, options }
}

function spanPrinter(spans: Spans): Print {
  const cell = new Cell(spans)
  const isText = spans.syntax === 'csv' && !areNumerals(spans)
  const blankIsNull = spans.type === 'untyped'
  return (out, row) => {
    if (!cell.seek(row) || (blankIsNull && cell.start === cell.end)) return out.text('null')
    if (isText) return copyCsvText(out, cell)
    const quotes = +(cell.quoted && spans.syntax === 'json')
    copyOnOneLine(out, cell.bytes, cell.view, cell.start - quotes, cell.end + quotes)
  }
}

function numberPrinter(vector: Numbers): Print {
  const print = printerOf(vector)
  const isString = vector.type === 'date' || vector.type === 'timestamp'
  return (out, row) => {
    if (vector.nulls[row]) out.text('null')
    else if (vector.type === 'float') out.text(formatJson(vector.values[row]))
    else if (!isString) print(out, row)
    else {
      out.text('"')
      print(out, row)
      out.text('"')
    }
  }
}

function jsonPrinter(vector: Vector): Print {
  if (vector.kind === 'spans') return spanPrinter(vector)
  if (vector.kind === 'numbers') return numberPrinter(vector)
  if (vector.kind === 'choice') {
    const printers = vector.options.map(jsonPrinter)
    return (out, row) => printers[vector.picks[row]](out, row)
  }
  return (out, row) => {
    const value = valueAt(vector, row)
    out.text(value === '' && vector.type === 'untyped' ? 'null' : formatJson(value))
  }
}

function copyOf(vector: Vector): [number, Spans | undefined] {
  if (vector.kind === 'spans')
    return [vector.syntax === 'json' ? Copy.json : areNumerals(vector) ? Copy.bare : Copy.quoted, vector]
  if (vector.kind !== 'numbers' || !vector.spelled) return [Copy.never, undefined]
  return [vector.type === 'date' ? Copy.quoted : Copy.bare, vector.spelled]
}

export function fieldFor(name: string, vector: Vector): Field {
  const text = `,${JSON.stringify(name)}:`
  const keyLength = Buffer.byteLength(text)
  // UTF-8 never spells a NaN, the only float whose bytes a copy might change.
  const key = new Float64Array(Math.ceil(keyLength / 8))
  Buffer.from(key.buffer).write(text)
  const [copy, spans] = copyOf(vector)
  const isPresent = vector.type === 'json' || vector.kind === 'choice' ? presenceOf(vector) : undefined
  const cell = spans ? new Cell(spans) : Cell.specimen
  return { name, vector, key, keyLength, isPresent, print: jsonPrinter(vector), copy, spans, cell }
}

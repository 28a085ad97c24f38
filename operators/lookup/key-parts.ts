import { formatTimestamp, timestampOf } from '../../lib/data/calendar.js'
import { Cell } from '../../lib/data/cell.js'
import { bufferOf, convert } from '../../lib/data/convert.js'
import { formatDecimal } from '../../lib/data/decimal.js'
import { encodeKeys } from '../../lib/data/keys/key.js'
import { parseDate } from '../../lib/data/parse-date.js'
import { parseNumber } from '../../lib/data/parse-number.js'
import { Problem } from '../../lib/data/problem.js'
import { type Notation, plainNotation } from '../../lib/data/types.js'
import type { Rows, Vector } from '../../lib/data/vector.js'

/** One cell of a key. */
export interface Part {
  text: string
  /** It is text, and no value of another kind. */
  isText: boolean
  notation: Notation | undefined
}

const PLAIN_INTEGER = /^(?:0|-?[1-9]\d*)$/

/** One spelling for all the texts of a value. A bool is 1 or 0 and a day is as `20240131`, since those read both ways. */
export function meaningOf({ text, notation = plainNotation }: Part): string | Problem {
  if (PLAIN_INTEGER.test(text)) return text
  if (!/\d/.test(text)) {
    const truth = convert(text, 'text', 'bool')
    return truth instanceof Problem ? text : String(Number(truth))
  }
  const number = parseNumber(text, notation.decimal)
  if (!(number instanceof Problem)) return formatDecimal(number).replace(/(\.\d*[1-9])0+$|\.0+$/, '$1')
  const date = parseDate(text, notation.dateOrder)
  if (date instanceof Problem) return [number, date].find(({ code }) => code.startsWith('ambiguous')) ?? text
  const moment = formatTimestamp(timestampOf(date.days, date.micros))
  return moment.replace(/-(\d\d)-(\d\d)T00:00:00(?:\.0+)?Z$/, '$1$2')
}

function partReader(vector: Vector, rows: Rows, size: number): (row: number) => Part {
  const { bytes, starts, ends } = encodeKeys([vector], rows, size)
  const [buffer, kindOf] = [bufferOf(bytes), kindReader(vector)]
  return (row) => ({ text: buffer.toString('utf8', starts[row], ends[row]), ...kindOf(row) })
}

function kindReader(vector: Vector): (row: number) => Omit<Part, 'text'> {
  if (vector.kind === 'choice') {
    const readers = vector.options.map(kindReader)
    return (row) => readers[vector.picks[row]](row)
  }
  const value = { isText: false, notation: undefined }
  if (vector.kind === 'numbers') return () => value
  const text = { isText: true, notation: vector.notation }
  if (vector.kind === 'values') return (row) => (typeof vector.values[row] === 'string' ? text : value)
  const cell = new Cell(vector)
  return (row) => (vector.syntax === 'csv' || (cell.seek(row) && cell.quoted) ? text : value)
}

/** Gives the parts of each row's key. */
export function keyReader(vectors: Vector[], rows: Rows, size: number): (row: number) => Part[] {
  const readers = vectors.map((vector) => partReader(vector, rows, size))
  return (row) => readers.map((read) => read(row))
}

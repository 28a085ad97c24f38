// The spellings that files use most beside the plainest, as masks. Each reads only what `convert` reads the same way.

import { Cell } from '../cell.js'
import { allocate } from '../scratch.js'
import { isMoment, type Notation, plainNotation } from '../types.js'
import type { Numbers, Rows, Spans } from '../vector.js'
import { dateMask } from './date-mask.js'
import { DateReader } from './date-reader.js'
import { numberMask } from './number-mask.js'
import { NumberReader } from './number-reader.js'

const numberReaders = new Map<string, NumberReader>()
const dateReaders = new Map<string, DateReader>()

function kept<T>(readers: Map<string, T>, key: string, make: () => T): T {
  if (!readers.has(key)) readers.set(key, make())
  return readers.get(key) as T
}

/** Padded, signed, grouped or with an exponent. */
function numberReaderFor({ decimal }: Notation): NumberReader | undefined {
  if (decimal === 'either') return undefined
  const symbols = decimal === 'plain' ? { group: '' } : { decimal }
  return kept(numberReaders, decimal, () => new NumberReader(numberMask(undefined, symbols)))
}

const dateShape = /^ *(?:(\d{4})|\d\d?)([-/. ])(?:\d\d?|([a-z]{3,9}))\2\d+( \d\d?:\d\d(:\d\d)?)? *$/i

/** The mask that one cell suggests for the rest. */
function dateReaderFor(text: string, { dateOrder }: Notation): DateReader | undefined {
  const [, year, mark, name, time, seconds] = dateShape.exec(text) ?? []
  if (!mark || (name ? mark === '.' : mark === ' ' || (!year && !dateOrder))) return undefined
  const month = name ? 'MMM' : 'M'
  const order = year ? ['yyyy', month, 'd'] : name || dateOrder === 'dmy' ? ['d', month, 'yyyy'] : ['M', 'd', 'yyyy']
  const mask = `${order.join(mark)}${time ? ' H:mm' : ''}${seconds ? ':ss' : ''}`
  return kept(dateReaders, mask, () => new DateReader(dateMask(mask)))
}

/** Fills `into` from the cells that it can read, and gives the rows that are left. Dates must be spelled as in `model`. */
export function scanUsual(spans: Spans, rows: Rows, into: Numbers, model = rows[rows.length >> 1]): Rows {
  if (rows.length === 0 || into.type === 'bool') return rows
  const { notation = plainNotation } = spans
  const cell = new Cell(spans)
  const readsDates = isMoment(into.type)
  const sample = readsDates && cell.seek(model) ? cell.text() : ''
  const reader = readsDates ? dateReaderFor(sample, notation) : numberReaderFor(notation)
  const left = allocate(Int32Array, rows.length)
  return reader ? left.subarray(0, reader.scan(cell, rows, into, left)) : rows
}

import type { Schema } from '../../lib/component/schema.js'
import { Seen } from '../../lib/data/judge/evidence.js'
import type { DateOrder, DeclarableType, Type } from '../../lib/data/types.js'
import { fitsInt64 } from '../../lib/data/whole.js'
import type { Readings, Way } from './readings.js'
import { mergeSpreads, type Spread } from './spread.js'

/** What all the values of a column have shown. */
export interface Findings {
  type: Type
  kinds: number
  count: number
  readings: Readings
}

/** How a column is best read. */
export interface Choice {
  type: DeclarableType
  /** How many values are of that type. */
  fitting: number
  spread?: Spread
  decimal?: ','
  dateOrder?: DateOrder
  note?: string
}

type Told = NonNullable<Schema['notation']>

/** The way that more values fit. Gives nothing if two fit as many, with different results. */
function better<A extends Way, B extends Way>({ spreads }: Readings, a: A, b: B): A | B | undefined {
  const [first, second] = [spreads[a]?.count ?? 0, spreads[b]?.count ?? 0]
  return first < second ? b : first > second || first === 0 ? a : undefined
}

function asNumbers(readings: Readings, { decimal }: Told): Choice {
  const isTold = decimal === '.' || decimal === ','
  const mark = isTold ? decimal : decimal === 'either' || readings.hasComma ? better(readings, '.', ',') : '.'
  const spread = mergeSpreads(readings.spreads.number, readings.spreads[mark ?? '.'])
  const fitting = spread?.count ?? 0
  if (!mark) return { type: 'text', fitting, note: 'its numbers read two ways; set decimal to "." or ","' }
  if (readings.hasPadding) return { type: 'text', fitting, note: 'as numbers, its values would lose leading zeros' }
  const isWhole = spread?.sum.scale === 0 && fitsInt64(spread.min.units) && fitsInt64(spread.max.units)
  return { type: isWhole ? 'int' : 'decimal', fitting, spread, ...(mark === ',' && { decimal: mark }) }
}

/** The order of day and month that a column's own values settle. */
export const dateOrderOf = (readings: Readings): DateOrder | undefined =>
  readings.spreads.dmy || readings.spreads.mdy ? better(readings, 'dmy', 'mdy') : undefined

function asMoments(readings: Readings, told: Told, elsewhere: DateOrder | undefined): Choice {
  const { moment, dmy, mdy } = readings.spreads
  const dateOrder = dmy || mdy ? (told.dateOrder ?? dateOrderOf(readings) ?? elsewhere) : undefined
  const spread = mergeSpreads(moment, readings.spreads[dateOrder ?? 'dmy'])
  const fitting = spread?.count ?? 0
  if (dmy && !dateOrder) return { type: 'text', fitting, note: 'its dates read two ways; set dateOrder to dmy or mdy' }
  return { type: readings.hasTime ? 'timestamp' : 'date', fitting, spread, dateOrder }
}

/** `elsewhere` is the order of dates that the other columns show. */
export function choose({ type, kinds, count, readings }: Findings, told: Told, elsewhere?: DateOrder): Choice {
  // Only a file's own text is written in its notation.
  const numbers = asNumbers(readings, type === 'untyped' ? told : { decimal: '.' })
  const moments = asMoments(readings, told, elsewhere)
  if (type !== 'untyped' && type !== 'json') {
    const { spread } = type === 'date' || type === 'timestamp' ? moments : numbers
    return { type: type === 'number' ? 'decimal' : type, fitting: count, spread }
  }
  if (kinds & Seen.nested) return { type: 'json', fitting: count }
  if (kinds === Seen.bytes) return { type: 'bytes', fitting: count }
  // A JSON string is no number, whatever it holds, but JSON has no other way to write a date.
  const bools: Choice = { type: 'bool', fitting: readings.bools }
  const candidates = kinds === Seen.text ? [moments] : [numbers, moments, bools]
  const best = candidates.find(({ fitting }) => 2 * fitting > count)
  return best && best.type !== 'text' ? best : { type: 'text', fitting: count, note: best?.note }
}

import { formatDate, formatTimestamp, MICROS_PER_DAY } from '../../lib/data/calendar.js'
import { bufferOf } from '../../lib/data/convert.js'
import { type Decimal, decimalOfFloat, floatOf, formatDecimal } from '../../lib/data/decimal.js'
import type { ColumnProfile, Figure } from '../../lib/data/profile.js'
import { narrow, quotient } from '../../lib/data/whole.js'
import { divide, trimZeros } from '../../lib/expression/functions/exact.js'
import { compareDecimals } from '../../lib/expression/kernels/order.js'
import type { Choice } from './choice.js'
import type { Frequencies } from './frequencies.js'
import { binsOf } from './histogram.js'
import type { Spread } from './spread.js'
import type { Texts } from './texts.js'

const BINS = 16
const COMMONEST = 5

function figureOf(value: Decimal): Figure {
  const float = floatOf(value)
  const shortest = decimalOfFloat(float)
  return shortest && compareDecimals(shortest, value) === 0 ? float : formatDecimal(trimZeros(value, 0))
}

function figuresOfNumbers({ min, max, sum, count, histogram }: Spread) {
  return {
    min: figureOf(min),
    max: figureOf(max),
    average: floatOf(divide(sum, { units: count, scale: 0 })),
    sum: figureOf(sum),
    histogram: binsOf(histogram, BINS, sum.scale === 0),
  }
}

function figuresOfMoments({ min, max, histogram }: Spread, isDate: boolean) {
  const momentOf = ({ units }: Decimal) =>
    isDate ? formatDate(Number(quotient(units, MICROS_PER_DAY))) : formatTimestamp(units)
  const edgeOf = (days: number) =>
    isDate ? formatDate(days) : formatTimestamp(narrow(BigInt(Math.ceil(days * MICROS_PER_DAY))))
  const bins = binsOf(histogram, BINS, isDate).map((bin) => ({ ...bin, from: edgeOf(bin.from), to: edgeOf(bin.to) }))
  return { min: momentOf(min), max: momentOf(max), histogram: bins }
}

export interface Gathered {
  name: string
  rows: number
  texts: Texts | undefined
  frequencies: Frequencies
  word: string | undefined
}

export function profileOf({ name, rows, texts, frequencies, word }: Gathered, choice: Choice): ColumnProfile {
  const { type, fitting, spread, decimal, dateOrder, note } = choice
  const count = texts?.count ?? 0
  const textOf = (bytes: Uint8Array) => bufferOf(bytes).toString(type === 'bytes' ? 'base64' : 'utf8')
  const isMoment = type === 'date' || type === 'timestamp'
  const isOrderedText = texts && !spread && type !== 'json' && fitting === count
  const hasLengths = texts && type !== 'bytes'
  return {
    name,
    type,
    count,
    nullCount: rows - count,
    nullPercentage: rows === 0 ? 0 : (100 * (rows - count)) / rows,
    distinctCount: Math.min(frequencies.distinctCount, count),
    distinctIsEstimate: frequencies.isEstimate,
    min: isOrderedText ? textOf(texts.min) : null,
    max: isOrderedText ? textOf(texts.max) : null,
    average: null,
    sum: null,
    minLength: hasLengths ? texts.minLength : null,
    maxLength: hasLengths ? texts.maxLength : null,
    averageLength: hasLengths ? texts.totalLength / count : null,
    commonest: frequencies.commonest(COMMONEST).map(({ bytes, count }) => ({ value: textOf(bytes), count })),
    histogram: null,
    ...(spread && (isMoment ? figuresOfMoments(spread, type === 'date') : figuresOfNumbers(spread))),
    misfitCount: count - fitting,
    ...(fitting < count && word !== undefined && { misfitExample: word }),
    ...(decimal && { decimal }),
    ...(dateOrder && { dateOrder }),
    ...(note && { note }),
  }
}

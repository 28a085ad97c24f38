import { MICROS_PER_DAY } from '../../lib/data/calendar.js'
import { type Decimal, floatOf, floatPowers } from '../../lib/data/decimal.js'
import { allocate } from '../../lib/data/scratch.js'
import { type Numbers, type Rows, wholeAt } from '../../lib/data/vector.js'
import { multiply } from '../../lib/data/whole.js'
import { compareDecimals } from '../../lib/expression/kernels/order.js'
import { sumOf, ZERO } from '../summary/sum-of.js'
import { addValues, type Histogram, histogramOver, mergeHistograms } from './histogram.js'

/** Figures about some numbers, or some moments in microseconds. Moments have no sum, and are binned as days. */
export interface Spread {
  count: number
  min: Decimal
  max: Decimal
  sum: Decimal
  histogram: Histogram
}

const exactAt = (vector: Numbers, row: number): Decimal => ({
  units: wholeAt(vector, row),
  scale: vector.type === 'timestamp' ? 0 : vector.scales[row],
})

const compareAt = (vector: Numbers, a: number, b: number) => compareDecimals(exactAt(vector, a), exactAt(vector, b))

/** Puts the float nearest to each value in `floats`. Gives the rows of the extremes, the count and the largest scale. */
function survey(vector: Numbers, rows: Rows, counts: Int32Array, floats: Float64Array) {
  const { values, scales } = vector
  const isMoment = vector.type === 'timestamp'
  let least = rows[0]
  let most = least
  let count = 0
  let scale = 0
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    const power = isMoment ? MICROS_PER_DAY : floatPowers[scales[row]]
    const near = values[row] / power
    const float = Number.isNaN(near * power) ? floatOf(exactAt(vector, row)) / (isMoment ? power : 1) : near
    floats[row] = float
    count += counts[row]
    if (!isMoment && scales[row] > scale) scale = scales[row]
    if (float <= floats[least] && (float < floats[least] || compareAt(vector, row, least) < 0)) least = row
    if (float >= floats[most] && (float > floats[most] || compareAt(vector, row, most) > 0)) most = row
  }
  return { least, most, count, scale }
}

/** The sum in units of the largest scale, or NaN unless a float holds every step exactly. */
function plainSum({ values, scales }: Numbers, scale: number, rows: Rows, counts: Int32Array): number {
  let sum = 0
  let size = 0
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    const units = values[row] * counts[row] * floatPowers[scale - scales[row]]
    sum += units
    size += Math.abs(units)
  }
  return size <= Number.MAX_SAFE_INTEGER ? sum : Number.NaN
}

function weightedSum(vector: Numbers, scale: number, rows: Rows, counts: Int32Array): Decimal {
  const units = plainSum(vector, scale, rows, counts)
  if (!Number.isNaN(units)) return { units, scale }
  const termAt = (row: number) => ({ units: multiply(wholeAt(vector, row), counts[row]), scale: vector.scales[row] })
  return rows.reduce((sum, row) => sumOf(sum, termAt(row)), ZERO)
}

/** `counts` says how often each row's value occurs. */
export function spreadOf(vector: Numbers, rows: Rows, counts: Int32Array): Spread | undefined {
  if (rows.length === 0) return undefined
  const floats = allocate(Float64Array, counts.length)
  const { least, most, count, scale } = survey(vector, rows, counts, floats)
  const histogram = histogramOver(floats[least], floats[most])
  addValues(histogram, floats, counts, rows)
  const sum = vector.type === 'timestamp' ? ZERO : weightedSum(vector, scale, rows, counts)
  return { count, min: exactAt(vector, least), max: exactAt(vector, most), sum, histogram }
}

export function mergeSpreads(a: Spread | undefined, b: Spread | undefined): Spread | undefined {
  if (!a || !b) return a ?? b
  return {
    count: a.count + b.count,
    min: compareDecimals(b.min, a.min) < 0 ? b.min : a.min,
    max: compareDecimals(b.max, a.max) > 0 ? b.max : a.max,
    sum: sumOf(a.sum, b.sum),
    histogram: mergeHistograms(a.histogram, b.histogram),
  }
}

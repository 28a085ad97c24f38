import { MICROS_PER_DAY } from '../../lib/data/calendar.js'
import { type Decimal, floatOf, floatPowers } from '../../lib/data/decimal.js'
import { allocate } from '../../lib/data/scratch.js'
import { type Numbers, type Rows, wholeAt } from '../../lib/data/vector.js'
import { multiply } from '../../lib/data/whole.js'
import { compareDecimals } from '../../lib/expression/kernels/order.js'
import { ExactSums, sumOf } from '../summary/exact-sums.js'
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

function floatsOf(vector: Numbers, rows: Rows): Float64Array {
  const floats = allocate(Float64Array, rows.length)
  const { values, scales } = vector
  const isMoment = vector.type === 'timestamp'
  for (let i = 0; i < rows.length; i++) {
    const power = isMoment ? MICROS_PER_DAY : floatPowers[scales[rows[i]]]
    floats[i] = values[rows[i]] / power
    if (Number.isNaN(floats[i] * power)) floats[i] = floatOf(exactAt(vector, rows[i])) / (isMoment ? power : 1)
  }
  return floats
}

/** The index of the least value, or with a direction of 1 the greatest. */
function extremeOf(vector: Numbers, rows: Rows, floats: Float64Array, direction: number): number {
  let best = 0
  for (let i = 1; i < rows.length; i++) {
    const isClose = floats[i] === floats[best]
    const gap = isClose
      ? compareDecimals(exactAt(vector, rows[i]), exactAt(vector, rows[best]))
      : floats[i] - floats[best]
    if (gap * direction > 0) best = i
  }
  return best
}

function weightedSum(vector: Numbers, rows: Rows, weights: Float64Array): Decimal {
  const sums = new ExactSums()
  const { values, scales } = vector
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    if (sums.add(0, values[row] * weights[i], scales[row])) continue
    sums.addWide(0, { units: multiply(wholeAt(vector, row), weights[i]), scale: scales[row] })
  }
  return sums.at(0)
}

function pickInto(weights: Float64Array, counts: Float64Array, rows: Rows): number {
  let total = 0
  for (let i = 0; i < rows.length; i++) total += weights[i] = counts[rows[i]]
  return total
}

/** `counts` says how often each row's value occurs. */
export function spreadOf(vector: Numbers, rows: Rows, counts: Float64Array): Spread | undefined {
  if (rows.length === 0) return undefined
  const weights = allocate(Float64Array, rows.length)
  const count = pickInto(weights, counts, rows)
  const floats = floatsOf(vector, rows)
  const [least, most] = [-1, 1].map((direction) => extremeOf(vector, rows, floats, direction))
  const histogram = histogramOver(floats[least], floats[most])
  addValues(histogram, floats, weights)
  const sum = vector.type === 'timestamp' ? { units: 0, scale: 0 } : weightedSum(vector, rows, weights)
  return { count, min: exactAt(vector, rows[least]), max: exactAt(vector, rows[most]), sum, histogram }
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

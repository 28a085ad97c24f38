import { MICROS_PER_DAY } from '../../lib/data/calendar.js'
import { type Decimal, floatOf, floatPowers } from '../../lib/data/decimal.js'
import { allocate } from '../../lib/data/scratch.js'
import { type Numbers, type Rows, wholeAt } from '../../lib/data/vector.js'
import { multiply } from '../../lib/data/whole.js'
import { compareDecimals } from '../../lib/expression/kernels/order.js'
import { ExactSums, sumOf } from '../summary/exact-sums.js'
import { Ledger } from '../summary/ledger.js'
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

/** Puts the float nearest to each value in `floats`. Gives the rows of the extremes, and the sum of the counts. */
function survey(vector: Numbers, rows: Rows, counts: Int32Array, floats: Float64Array) {
  const { values, scales } = vector
  const isMoment = vector.type === 'timestamp'
  let least = rows[0]
  let most = least
  let count = 0
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    const power = isMoment ? MICROS_PER_DAY : floatPowers[scales[row]]
    const near = values[row] / power
    const float = Number.isNaN(near * power) ? floatOf(exactAt(vector, row)) / (isMoment ? power : 1) : near
    floats[row] = float
    count += counts[row]
    if (float <= floats[least] && (float < floats[least] || compareAt(vector, row, least) < 0)) least = row
    if (float >= floats[most] && (float > floats[most] || compareAt(vector, row, most) > 0)) most = row
  }
  return { least, most, count }
}

/** The sum of the units, or NaN unless all have one scale and a float holds every step exactly. */
function plainSum({ values, scales }: Numbers, rows: Rows, counts: Int32Array): number {
  const scale = scales[rows[0]]
  let sum = 0
  let size = 0
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    const units = scales[row] === scale ? values[row] * counts[row] : Number.NaN
    sum += units
    size += Math.abs(units)
  }
  return size <= Number.MAX_SAFE_INTEGER ? sum : Number.NaN
}

function weightedSum(vector: Numbers, rows: Rows, counts: Int32Array): Decimal {
  const { values, scales } = vector
  const units = plainSum(vector, rows, counts)
  if (!Number.isNaN(units)) return { units, scale: scales[rows[0]] }
  const ledger = new Ledger()
  const sums = new ExactSums(ledger)
  ledger.reserve(1)
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    if (sums.add(0, values[row] * counts[row], scales[row])) continue
    sums.addWide(0, { units: multiply(wholeAt(vector, row), counts[row]), scale: scales[row] })
  }
  return sums.at(0)
}

/** `counts` says how often each row's value occurs. */
export function spreadOf(vector: Numbers, rows: Rows, counts: Int32Array): Spread | undefined {
  if (rows.length === 0) return undefined
  const floats = allocate(Float64Array, counts.length)
  const { least, most, count } = survey(vector, rows, counts, floats)
  const histogram = histogramOver(floats[least], floats[most])
  addValues(histogram, floats, counts, rows)
  const sum = vector.type === 'timestamp' ? { units: 0, scale: 0 } : weightedSum(vector, rows, counts)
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

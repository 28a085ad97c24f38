// Bins are as wide as a power of two and start at a multiple of it. Narrow ones therefore add up to wide ones exactly,
// and a histogram depends only on its values, however they were split between batches.

import type { Rows } from '../../lib/data/vector.js'

const MOST_BINS = 256
/** Values beyond these count as these, so that every bin has a width and a number. */
const [LEAST_EXPONENT, LARGEST] = [-400, 1e150]
/** Bins are numbered with this many bits at most. */
const NUMBER_BITS = 44

export interface Histogram {
  least: number
  most: number
  /** Bins are 2 to this power wide, and the first holds `least`. */
  exponent: number
  counts: Float64Array
}

const clamped = (value: number) => Math.max(-LARGEST, Math.min(value, LARGEST))

/** An empty histogram with the narrowest bins that span a range. */
export function histogramOver(from: number, to: number, leastExponent = LEAST_EXPONENT): Histogram {
  const [least, most] = [clamped(from), clamped(to)]
  const spanned = (exponent: number) => Math.floor(most / 2 ** exponent) - Math.floor(least / 2 ** exponent) + 1
  let exponent = Math.max(leastExponent, Math.floor(Math.log2(Math.max(-least, most))) - NUMBER_BITS)
  // Bins any narrower than this are sure to be too many.
  exponent = Math.max(exponent, Math.floor(Math.log2((most - least) / MOST_BINS)) - 1)
  while (spanned(exponent) > MOST_BINS) exponent++
  return { least, most, exponent, counts: new Float64Array(spanned(exponent)) }
}

const binOf = (value: number, scale: number, first: number, last: number) =>
  Math.max(0, Math.min(Math.floor(value * scale) - first, last)) | 0

/** Counts the values of some rows, which lie in its range, as often as their weights say. */
export function addValues(
  { least, exponent, counts }: Histogram,
  values: Float64Array,
  weights: Int32Array,
  rows: Rows,
) {
  const scale = 2 ** -exponent
  const first = Math.floor(least * scale)
  for (let i = 0; i < rows.length; i++)
    counts[binOf(values[rows[i]], scale, first, counts.length - 1)] += weights[rows[i]]
}

const edgeOf = ({ least, exponent }: Histogram, bin: number) =>
  (Math.floor(least / 2 ** exponent) + bin) * 2 ** exponent

function pour(from: Histogram, into: Histogram): Histogram {
  const [start, width, scale] = [edgeOf(from, 0), 2 ** from.exponent, 2 ** -into.exponent]
  const first = Math.floor(into.least * scale)
  for (let bin = 0; bin < from.counts.length; bin++) {
    into.counts[binOf(start + bin * width, scale, first, into.counts.length - 1)] += from.counts[bin]
  }
  return into
}

export const mergeHistograms = (a: Histogram, b: Histogram): Histogram =>
  pour(a, pour(b, histogramOver(Math.min(a.least, b.least), Math.max(a.most, b.most))))

/** At most `count` bins of one width, each from `from` up to but not including `to`. */
export function binsOf(histogram: Histogram, count: number, whole: boolean) {
  const fine = whole ? pour(histogram, histogramOver(histogram.least, histogram.most, 0)) : histogram
  const step = Math.ceil(fine.counts.length / count)
  return Array.from({ length: Math.ceil(fine.counts.length / step) }, (_, bin) => ({
    from: edgeOf(fine, bin * step),
    to: edgeOf(fine, (bin + 1) * step),
    count: fine.counts.subarray(bin * step, (bin + 1) * step).reduce((sum, each) => sum + each, 0),
  }))
}

import { allocate } from '../../../../lib/data/scratch.js'
import { type Numbers, newNumbers, type Spans, type Vector, valuesOf } from '../../../../lib/data/vector.js'

function markNulls(picks: Int32Array, nulls: Uint8Array): Uint8Array {
  for (let i = 0; i < picks.length; i++) nulls[i] = picks[i] >>> 31
  return nulls
}

function pickFloats(from: Float64Array, picks: Int32Array, into: Float64Array): void {
  for (let i = 0; i < picks.length; i++) into[i] = picks[i] < 0 ? 0 : from[picks[i]]
}

function pickBounds(from: Int32Array, picks: Int32Array, into: Int32Array): Int32Array {
  for (let i = 0; i < picks.length; i++) {
    const at = picks[i] << 1
    into[i << 1] = at < 0 ? -1 : from[at]
    into[(i << 1) | 1] = at < 0 ? 0 : from[at | 1]
  }
  return into
}

function pickNumbers(from: Numbers, picks: Int32Array, hasNulls: boolean): Numbers {
  const picked = newNumbers(from.type, picks.length)
  const { values, nulls, wide } = picked
  if (hasNulls) markNulls(picks, nulls)
  pickFloats(from.values, picks, values)
  for (let i = 0; from.wide.length > 0 && i < picks.length; i++)
    if (Number.isNaN(values[i])) wide[i] = from.wide[picks[i]]
  // A column has one scale.
  picked.scales.fill(from.scales[0] ?? 0)
  return picked
}

const pickSpans = (from: Spans, picks: Int32Array, hasNulls: boolean): Spans => ({
  ...from,
  bounds: pickBounds(from.bounds, picks, allocate(Int32Array, 2 * picks.length)),
  nulls: hasNulls ? markNulls(picks, allocate(Uint8Array, picks.length)) : undefined,
})

/** Row `i` of the result is row `picks[i]` of a page's values or dictionary, or null for -1. Text is not copied. */
export function pick(from: Vector, picks: Int32Array, hasNulls: boolean): Vector {
  if (from.kind === 'numbers') return pickNumbers(from, picks, hasNulls)
  if (from.kind === 'spans') return pickSpans(from, picks, hasNulls)
  const { type, values } = from as Extract<Vector, { kind: 'values' }>
  return valuesOf(
    type,
    Array.from(picks, (index) => (index < 0 ? null : values[index])),
  )
}

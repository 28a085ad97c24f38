import { allocate } from '../../../../lib/data/scratch.js'
import { type Numbers, newNumbers, type Spans, type Vector, valuesOf } from '../../../../lib/data/vector.js'

function pickMarks(from: Uint8Array, picks: Int32Array, into: Uint8Array): Uint8Array {
  for (let i = 0; i < picks.length; i++) into[i] = from[picks[i]]
  return into
}

function pickFloats(from: Float64Array, picks: Int32Array, into: Float64Array): void {
  for (let i = 0; i < picks.length; i++) into[i] = from[picks[i]]
}

function pickNumbers(from: Numbers, picks: Int32Array, hasNulls: boolean): Numbers {
  const picked = newNumbers(from.type, picks.length)
  const { values, nulls, wide } = picked
  if (hasNulls) pickMarks(from.nulls, picks, nulls)
  pickFloats(from.values, picks, values)
  for (let i = 0; from.wide.length > 0 && i < picks.length; i++)
    if (Number.isNaN(values[i])) wide[i] = from.wide[picks[i]]
  // A column has one scale.
  picked.scales.fill(from.scales[0] ?? 0)
  return picked
}

/** Two bounds move as one float. Only a NaN could change on the way, and no page is long enough to spell one. */
const inPairs = ({ buffer, byteOffset, length }: Int32Array) => new Float64Array(buffer, byteOffset, length >> 1)

function pickSpans(from: Spans, picks: Int32Array, hasNulls: boolean): Spans {
  const bounds = allocate(Int32Array, 2 * picks.length)
  pickFloats(inPairs(from.bounds), picks, inPairs(bounds))
  const nulls = hasNulls && from.nulls ? pickMarks(from.nulls, picks, allocate(Uint8Array, picks.length)) : undefined
  return { ...from, bounds, nulls }
}

/** Row `i` of the result is row `picks[i]` of a page's values or dictionary. Text is not copied. */
export function pick(from: Vector, picks: Int32Array, hasNulls: boolean): Vector {
  if (from.kind === 'numbers') return pickNumbers(from, picks, hasNulls)
  if (from.kind === 'spans') return pickSpans(from, picks, hasNulls)
  const { type, values } = from as Extract<Vector, { kind: 'values' }>
  return valuesOf(
    type,
    Array.from(picks, (index) => values[index]),
  )
}

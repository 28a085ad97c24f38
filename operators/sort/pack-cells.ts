import { serialize } from 'node:v8'
import { type ByteWriter, viewOf } from '../../lib/data/byte-writer.js'
import { slotOf } from '../../lib/data/sparse.js'
import { isScaled } from '../../lib/data/types.js'
import type { Choice, JsonShape, Numbers, Spans, Values, Vector } from '../../lib/data/vector.js'
import { type Form, LONG_COUNT, NumberTag, ValueTag, writeCount, writeFloat } from './packed.js'

const DEEPEST_CLONE = 32

/** What the packers of one batch share. */
export interface Packing {
  out: ByteWriter
  /** The bytes that hold the records, and the range of the current one. Cells inside it are not copied again. */
  record: { bytes: Uint8Array | undefined; start: number; end: number }
  json: JsonShape | undefined
  kept: unknown[]
}

export interface Packer {
  form: Form
  pack(row: number): void
}

/** Several vectors must be spans that stand side by side. */
export function packerOf(vectors: readonly Vector[], packing: Packing): Packer {
  const [vector] = vectors
  switch (vector.kind) {
    case 'spans':
      return spanPacker(vectors as Spans[], packing)
    case 'numbers':
      return numberPacker(vector, packing)
    case 'values':
      return valuePacker(vector, packing)
    case 'choice':
      return choicePacker(vector, packing)
  }
}

function spanPacker(vectors: Spans[], { out, record, json }: Packing): Packer {
  const [{ bytes, bounds, stride, sparse, offset: first }] = vectors
  const view = viewOf(bytes)
  const count = vectors.length
  const marks = vectors.flatMap(({ nulls }) => (nulls ? [nulls] : []))
  const cells = vectors.map(({ type, syntax, delimiter, notation, nulls, field }) => {
    const key = field && field.of === json ? field.key : undefined
    return { type, syntax, delimiter, notation, hasNulls: nulls !== undefined, key }
  })
  const inRecords = bytes === record.bytes

  function pack(row: number): void {
    const at = (sparse ? slotOf(sparse, row) : row) * stride + first
    const start = bounds[at] + 1
    const end = Math.max(start, bounds[at + count])
    out.reserve(10 + end - start + 5 * count + marks.length)
    if (inRecords && start >= record.start && end <= record.end) writeCount(out, 1 + start - record.start)
    else {
      out.byte(0)
      writeCount(out, end - start)
      out.copy(bytes, view, start, end)
    }
    writeWidths(out, bounds, at, count)
    for (let i = 0; i < marks.length; i++) out.byte(marks[i][row])
  }
  return { form: { kind: 'spans', wholeRecord: count === stride - 1, cells }, pack }
}

/** `writeCount` for the distance between each bound and the next. It tries one byte for each first. */
function writeWidths(out: ByteWriter, bounds: Int32Array, first: number, count: number): void {
  const { bytes, length } = out
  let widths = 0
  for (let i = 0, bound = bounds[first]; i < count; i++) {
    const next = bounds[(first + i + 1) | 0]
    const width = Math.max(1, (next - bound) | 0)
    bytes[(length + i) | 0] = width
    widths |= (width + 1) | 0
    bound = next
  }
  if (widths <= LONG_COUNT) out.length = length + count
  else for (let at = first; at < first + count; at++) writeCount(out, Math.max(1, bounds[at + 1] - bounds[at]))
}

function writeText(out: ByteWriter, text: string): void {
  const start = out.length
  out.length += 4
  out.text(text)
  out.view.setInt32(start, out.length - start - 4, true)
}

function numberPacker({ type, nulls, values, scales, wide }: Numbers, { out }: Packing): Packer {
  const scaled = isScaled(type)
  function pack(row: number): void {
    out.reserve(16)
    const isWide = type !== 'float' && Number.isNaN(values[row])
    out.byte(nulls[row] ? NumberTag.null : isWide ? NumberTag.wide : NumberTag.plain)
    if (nulls[row]) return
    if (scaled) writeCount(out, scales[row])
    if (isWide) writeText(out, String(wide[row]))
    else writeFloat(out, values[row])
  }
  return { form: { kind: 'numbers', type }, pack }
}

function survivesCloning(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return typeof value !== 'function' && typeof value !== 'symbol'
  const prototype = Object.getPrototypeOf(value)
  if (prototype === Date.prototype || prototype === Buffer.prototype || prototype === Uint8Array.prototype) return true
  if (depth === DEEPEST_CLONE || (prototype !== Object.prototype && prototype !== Array.prototype)) return false
  return Object.values(value).every((item) => survivesCloning(item, depth + 1))
}

const loneSurrogate = /\p{Surrogate}/u

function valuePacker({ type, notation, values }: Values, { out, kept }: Packing): Packer {
  function pack(row: number): void {
    const value = values[row]
    out.reserve(16)
    if (value === undefined) out.byte(ValueTag.missing)
    else if (value === null) out.byte(ValueTag.null)
    else if (typeof value === 'boolean') out.byte(value ? ValueTag.true : ValueTag.false)
    else if (typeof value === 'number') {
      out.byte(ValueTag.number)
      writeFloat(out, value)
    } else if (typeof value === 'string' && !loneSurrogate.test(value)) {
      out.byte(ValueTag.text)
      writeText(out, value)
    } else if (survivesCloning(value)) {
      const bytes = serialize(value)
      out.byte(ValueTag.cloned)
      writeCount(out, bytes.length)
      out.reserve(bytes.length)
      out.length += bytes.copy(out.bytes, out.length)
    } else {
      out.byte(ValueTag.kept)
      writeCount(out, kept.push(value) - 1)
    }
  }
  return { form: { kind: 'values', type, notation }, pack }
}

function choicePacker({ type, picks, options }: Choice, packing: Packing): Packer {
  const packers = options.map((option) => packerOf([option], packing))
  function pack(row: number): void {
    packing.out.reserve(5)
    writeCount(packing.out, picks[row])
    packers[picks[row]].pack(row)
  }
  return { form: { kind: 'choice', type, options: packers.map(({ form }) => form) }, pack }
}

import type { ByteWriter } from '../../../../lib/data/byte-writer.js'
import { stepFor } from '../shape.js'

/** Values are packed eight at a time. A shorter run of one value is packed with them. */
const GROUP = 8
const SHORTEST_RUN = 24

function writeHeader(out: ByteWriter, header: number): void {
  let rest = header
  for (; rest > 0x7f; rest >>>= 7) out.byte(rest | 0x80)
  out.byte(rest)
}

function pack(view: DataView, start: number, values: Int32Array, from: number, to: number, width: number): void {
  const step = stepFor(width)
  const bitStep = step * width
  for (let i = from, at = start, held = 0, bits = 0; i < to; i = (i + step) | 0) {
    let word = values[i]
    if (step > 1) word |= values[(i + 1) | 0] << width
    if (step > 2) word |= (values[(i + 2) | 0] | (values[(i + 3) | 0] << width)) << (width << 1)
    held |= word << bits
    view.setInt32(at, held, true)
    bits = (bits + bitStep) | 0
    at = (at + (bits >> 3)) | 0
    held >>= bits & ~7
    bits &= 7
  }
}

const lastGroup = new Int32Array(GROUP)

function writePacked(out: ByteWriter, values: Int32Array, from: number, to: number, width: number): void {
  if (from === to) return
  const groups = (to - from) / GROUP
  out.reserve(5 + groups * width)
  writeHeader(out, (groups << 1) | 1)
  const isCutShort = to > values.length
  pack(out.view, out.length, values, from, isCutShort ? to - GROUP : to, width)
  out.length += groups * width
  if (!isCutShort) return
  lastGroup.fill(0).set(values.subarray(to - GROUP))
  pack(out.view, out.length - width, lastGroup, 0, GROUP, width)
}

export function writeRun(out: ByteWriter, value: number, count: number, width: number): void {
  out.reserve(9)
  writeHeader(out, count << 1)
  for (let shift = 0; shift < width; shift += 8) out.byte(value >>> shift)
}

function endOfRun(values: Int32Array, from: number): number {
  let end = from + 1
  while (end < values.length && values[end] === values[from]) end++
  return end
}

/** Skips the groups at which no long run can start. Testing a few values together spares a guess at each. */
function nextLikelyRun(values: Int32Array, from: number): number {
  let at = from
  for (const last = values.length - SHORTEST_RUN; at <= last; at = (at + GROUP) | 0) {
    const value = values[at]
    if (
      ((value ^ values[at + 1]) | (value ^ values[at + 2]) | (value ^ values[at + 3]) | (value ^ values[at + 7])) ===
      0
    )
      break
  }
  return at
}

/** Writes levels or dictionary indices as runs of one value and runs of packed ones. */
export function writeRuns(out: ByteWriter, values: Int32Array, width: number): void {
  let packedFrom = 0
  let at = nextLikelyRun(values, 0)
  while (at < values.length) {
    const end = endOfRun(values, at)
    if (end - at < SHORTEST_RUN) at += GROUP
    else {
      writePacked(out, values, packedFrom, at, width)
      writeRun(out, values[at], end - at, width)
      packedFrom = at = end
    }
    at = nextLikelyRun(values, at)
  }
  writePacked(out, values, packedFrom, at, width)
}

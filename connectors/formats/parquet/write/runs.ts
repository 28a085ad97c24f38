import type { ByteWriter } from '../../../../lib/data/byte-writer.js'

/** Values are packed eight at a time. A shorter run of one value is packed with them. */
const GROUP = 8
const SHORTEST_RUN = 24

function writeHeader(out: ByteWriter, header: number): void {
  let rest = header
  for (; rest > 0x7f; rest >>>= 7) out.byte(rest | 0x80)
  out.byte(rest)
}

function pack(bytes: Uint8Array, start: number, values: Int32Array, from: number, to: number, width: number): number {
  let [at, held, bits] = [start, 0, 0]
  for (let i = from; i < to; i++) {
    held |= (i < values.length ? values[i] : 0) << bits
    for (bits += width; bits >= 8; bits -= 8) {
      bytes[at++] = held
      held >>>= 8
    }
  }
  return at
}

function writePacked(out: ByteWriter, values: Int32Array, from: number, to: number, width: number): void {
  if (from === to) return
  out.reserve(5 + ((to - from) / GROUP) * width)
  writeHeader(out, (((to - from) / GROUP) << 1) | 1)
  out.length = pack(out.bytes, out.length, values, from, to, width)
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

/** Writes levels or dictionary indices as runs of one value and runs of packed ones. */
export function writeRuns(out: ByteWriter, values: Int32Array, width: number): void {
  let [packedFrom, at] = [0, 0]
  while (at < values.length) {
    const end = endOfRun(values, at)
    if (end - at < SHORTEST_RUN) {
      at += GROUP
      continue
    }
    writePacked(out, values, packedFrom, at, width)
    writeRun(out, values[at], end - at, width)
    packedFrom = at = end
  }
  writePacked(out, values, packedFrom, at, width)
}

import type { Keys } from '../../lib/data/key.js'
import { ABSENT, KeyTable } from '../../lib/data/key-table.js'
import { allRows } from '../../lib/data/rows.js'
import { grown } from '../summary/grown.js'

/** A column's first values are counted exactly, up to so many of them and so many bytes. */
const MOST_VALUES = 100_000
const MOST_BYTES = 8 << 20

/** The values past those go into a HyperLogLog with 2^14 registers, whose standard error is 0.8%. */
const INDEX_BITS = 14
const REGISTERS = 1 << INDEX_BITS
const HASHES = 2 ** 32

function estimateOf(registers: Uint8Array): number {
  const harmonic = registers.reduce((sum, rank) => sum + 2 ** -rank, 0)
  const raw = (0.7213 / (1 + 1.079 / REGISTERS)) * (REGISTERS ** 2 / harmonic)
  const empty = registers.filter((rank) => rank === 0).length
  if (raw <= 3 * REGISTERS && empty > 0) return REGISTERS * Math.log(REGISTERS / empty)
  // Among very many values, some share a hash.
  return raw < HASHES ? -HASHES * Math.log(1 - raw / HASHES) : raw
}

/** How often a column's values occur, in bounded memory. */
export class Frequencies {
  private readonly table = new KeyTable()
  private counts = new Float64Array(0)
  private bytes = 0
  /** Made when the table is full. */
  private registers?: Uint8Array

  get isEstimate(): boolean {
    return this.registers !== undefined
  }

  get distinctCount(): number {
    return this.table.size + (this.registers ? Math.round(estimateOf(this.registers)) : 0)
  }

  /** The values differ from each other. */
  add(values: Keys, counts: Float64Array): void {
    const ids = this.table.find(values, allRows(counts.length))
    const admitted: number[] = []
    for (let row = 0; row < counts.length; row++) {
      if (ids[row] !== ABSENT) this.counts[ids[row]] += counts[row]
      else if (!this.registers && this.admits(admitted.length, values.ends[row] - values.starts[row]))
        admitted.push(row)
      else this.estimate(values.hashes[row])
    }
    if (admitted.length === 0) return
    const first = this.table.size
    this.table.add(values, Int32Array.from(admitted))
    this.counts = grown(this.counts, this.table.size)
    for (let i = 0; i < admitted.length; i++) this.counts[first + i] = counts[admitted[i]]
  }

  /** Of values that are as common as each other, the earlier comes first. */
  commonest(wanted: number): { bytes: Uint8Array; count: number }[] {
    const { counts } = this
    const best: number[] = []
    for (let id = 0; id < this.table.size; id++) {
      if (best.length === wanted && counts[id] <= counts[best[wanted - 1]]) continue
      best.splice(best.findLastIndex((other) => counts[other] >= counts[id]) + 1, 0, id)
      best.length = Math.min(best.length, wanted)
    }
    const { bytes, bounds } = this.table.share()
    return best.map((id) => ({ bytes: bytes.slice(bounds[id], bounds[id + 1]), count: counts[id] }))
  }

  private admits(waiting: number, length: number): boolean {
    this.bytes += length
    return this.table.size + waiting < MOST_VALUES && this.bytes <= MOST_BYTES
  }

  private estimate(hash: number): void {
    this.registers ??= new Uint8Array(REGISTERS)
    const index = hash >>> (32 - INDEX_BITS)
    const rank = Math.clz32((hash << INDEX_BITS) | (REGISTERS >> 1)) + 1
    if (rank > this.registers[index]) this.registers[index] = rank
  }
}

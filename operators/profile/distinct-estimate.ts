const INDEX_BITS = 14
const REGISTERS = 1 << INDEX_BITS
const HASHES = 2 ** 32

/** A HyperLogLog, whose standard error is 0.8%. */
export class DistinctEstimate {
  private readonly registers = new Uint8Array(REGISTERS)

  add(hash: number): void {
    const index = hash >>> (32 - INDEX_BITS)
    const rank = Math.clz32((hash << INDEX_BITS) | (REGISTERS >> 1)) + 1
    if (rank > this.registers[index]) this.registers[index] = rank
  }

  get count(): number {
    const harmonic = this.registers.reduce((sum, rank) => sum + 2 ** -rank, 0)
    const raw = (0.7213 / (1 + 1.079 / REGISTERS)) * (REGISTERS ** 2 / harmonic)
    const empty = this.registers.filter((rank) => rank === 0).length
    if (raw <= 3 * REGISTERS && empty > 0) return Math.round(REGISTERS * Math.log(REGISTERS / empty))
    // Among very many values, some share a hash.
    return Math.round(raw < HASHES ? -HASHES * Math.log(1 - raw / HASHES) : raw)
  }
}

import type { ByteReader } from './byte-reader.js'
import { QUIET_MILLISECONDS, settlesWithin } from './waiting.js'

const FIRST_READ_BYTES = 1 << 16

/** A reader whose next bytes can be looked at before they are read. */
export class Lookahead implements ByteReader {
  /** What has arrived and has not been read or skipped. */
  bytes: Buffer = Buffer.alloc(0)
  /** Nothing follows `bytes`. */
  ended = false
  /** How many bytes have left `bytes`. */
  passed = 0
  private pending?: Promise<void>

  constructor(
    private readonly reader: ByteReader,
    /** Whether this is a pipe, which may say nothing for a long time. */
    private readonly mayFallQuiet: boolean,
  ) {}

  /** Waits until `bytes` is longer, or the input has ended. */
  more(): Promise<void> {
    this.pending ??= this.extend()
    return this.pending
  }

  /** As `more`, but gives false if a pipe says nothing for a second. */
  async moreSoon(): Promise<boolean> {
    if (this.mayFallQuiet) return settlesWithin(this.more(), QUIET_MILLISECONDS)
    await this.more()
    return true
  }

  /** Whether nothing is left to read. */
  get isSpent(): boolean {
    return this.ended && this.bytes.length === 0
  }

  skip(count: number): void {
    this.passed += Math.min(count, this.bytes.length)
    this.bytes = this.bytes.subarray(count)
  }

  async read(into: Uint8Array): Promise<number> {
    if (this.bytes.length === 0) await this.pending
    if (this.bytes.length === 0) return this.ended ? 0 : this.reader.read(into)
    const count = this.bytes.copy(into)
    this.skip(count)
    return count
  }

  get readAt(): ByteReader['readAt'] {
    return this.reader.readAt
  }

  close(): Promise<void> {
    return this.reader.close()
  }

  private async extend(): Promise<void> {
    const next = Buffer.allocUnsafe(Math.max(FIRST_READ_BYTES, this.bytes.length))
    let filled = 0
    let count: number
    // A small file shows its end at once, and so makes one chunk and not two.
    do {
      count = await this.reader.read(next.subarray(filled))
      filled += count
    } while (count > 0 && filled < next.length && this.reader.readAt)
    const arrived = next.subarray(0, filled)
    this.bytes = this.bytes.length === 0 ? arrived : Buffer.concat([this.bytes, arrived])
    this.ended = count === 0
    this.pending = undefined
  }
}

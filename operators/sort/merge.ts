import { type ByteWriter, viewOf } from '../../lib/data/byte-writer.js'
import { Header } from './packed.js'
import type { SpillFile } from './spill-file.js'

/** Packed rows in order, in part of a file. */
export interface Run {
  file: SpillFile
  start: number
  end: number
}

/** The first row that is left of some that are in order. They are in memory, or are read from a run into `bytes`. */
export class Cursor {
  /** The key's first two words, signed so that they stay small integers. They settle most comparisons. */
  high = 0
  low = 0
  done = false

  constructor(
    private bytes: Uint8Array,
    private view: DataView,
    private at: number,
    private end: number,
    private readonly unread?: Run,
  ) {}

  static over(run: Run, buffer: Uint8Array): Cursor {
    return new Cursor(buffer, viewOf(buffer), 0, 0, { ...run })
  }

  /** Brings the current row into memory. */
  load(): void {
    if (this.at + 4 > this.end) this.refill(4)
    if (this.done) return
    const length = this.view.getInt32(this.at + Header.length, true)
    if (this.at + length > this.end) this.refill(length)
    this.high = this.view.getInt32(this.at + Header.key) ^ (1 << 31)
    this.low = this.view.getInt32(this.at + Header.key + 4) ^ (1 << 31)
  }

  moveRowTo(out: ByteWriter): void {
    const { at } = this
    const length = this.view.getInt32(at + Header.length, true)
    out.reserve(length)
    out.copy(this.bytes, this.view, at, at + length)
    this.at = at + length
    this.load()
  }

  isBefore(other: Cursor): boolean {
    if (this.done || other.done) return !this.done
    if (this.high !== other.high) return this.high < other.high
    if (this.low !== other.low) return this.low < other.low
    // No key is the start of another, so they differ before either ends, or not at all.
    const end = Header.key + this.view.getInt32(this.at + Header.keyLength, true)
    for (let offset = Header.key + 8; offset < end; offset += 4) {
      const ours = this.view.getUint32(this.at + offset)
      const theirs = other.view.getUint32(other.at + offset)
      if (ours !== theirs) return ours < theirs
    }
    return false
  }

  private refill(needed: number): void {
    const { unread } = this
    this.done = !unread || unread.start === unread.end
    if (!unread || this.done) return
    if (needed > this.bytes.length) {
      this.bytes = new Uint8Array(needed)
      this.view = viewOf(this.bytes)
    }
    const start = unread.start - (this.end - this.at)
    this.at = 0
    this.end = Math.min(this.bytes.length, unread.end - start)
    unread.file.fill(this.bytes.subarray(0, this.end), start)
    unread.start = start + this.end
  }
}

/** Merges cursors by a knockout. A tie goes to the earlier one, which keeps the sort stable. */
export class Merge {
  /** The winner at each node. Node 1 is the root, and the leaves are the second half. */
  private readonly winners: Int32Array

  constructor(private readonly cursors: readonly Cursor[]) {
    for (const cursor of cursors) cursor.load()
    const leaves = 2 ** Math.ceil(Math.log2(cursors.length))
    this.winners = new Int32Array(2 * leaves)
    const spent = new Cursor(new Uint8Array(0), viewOf(new Uint8Array(0)), 0, 0)
    spent.load()
    this.cursors = [...cursors, spent]
    for (let leaf = 0; leaf < leaves; leaf++) this.winners[leaves + leaf] = Math.min(leaf, cursors.length)
    for (let node = leaves - 1; node > 0; node--) this.play(node)
  }

  /** Appends the next rows, until `out` holds `length` bytes or they end. Gives whether there were any. */
  fill(out: ByteWriter, length: number): boolean {
    const { winners, cursors } = this
    const leaves = winners.length >> 1
    while (leaves > 0 && out.length < length && !cursors[winners[1]].done) {
      const winner = winners[1]
      cursors[winner].moveRowTo(out)
      for (let node = (leaves + winner) >> 1; node > 0; node >>= 1) this.play(node)
    }
    return out.length > 0
  }

  private play(node: number): void {
    const { winners, cursors } = this
    const left = winners[2 * node]
    const right = winners[2 * node + 1]
    winners[node] = cursors[right].isBefore(cursors[left]) ? right : left
  }
}

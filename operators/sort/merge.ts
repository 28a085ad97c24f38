import { type ByteWriter, viewOf } from '../../lib/data/byte-writer.js'
import { Header } from './packed.js'
import type { SpillFile } from './spill-file.js'

/** Packed rows in order, in part of a file. */
export interface Run {
  file: SpillFile
  start: number
  end: number
}

// A key's head is its first twelve bytes, which settle most comparisons. Each word has three, so that no difference of
// two overflows.
const HEAD_BYTES = 12
const HEAD_WORDS = 4
/** The last bit of a head, set if the key is longer. */
const GOES_ON = 1
/** The first word of a cursor that is done, which is above that of any key. */
const AFTER_ALL = 1 << 24

const FETCHED_BYTES = 1 << 10
const CACHE_LINE = 64
/** Storing what was read keeps the compiler from dropping the reads. */
const touched = new Uint8Array(1)

/** The first row that is left of some that are in order. They are in memory, or are read from a run into `bytes`. */
export class Cursor {
  done = false
  /** Up to where its bytes have been fetched. */
  private fetched = 0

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
    if (this.at + length > this.fetched) this.fetch()
  }

  /** The processor does not read ahead in so many places at once, and waits as long for one line as for several. */
  private fetch(): void {
    const { bytes } = this
    this.fetched = Math.min(this.at + FETCHED_BYTES, this.end)
    for (let at = this.at; at < this.fetched; at += CACHE_LINE) touched[0] = bytes[at]
  }

  putHead(heads: Int32Array, at: number): void {
    if (this.done) {
      heads.fill(0, at, at + HEAD_WORDS)[at] = AFTER_ALL
      return
    }
    const { view } = this
    const length = view.getInt32(this.at + Header.keyLength, true)
    const high = view.getInt32(this.at + Header.key)
    const middle = view.getInt32(this.at + Header.key + 4)
    const low = length < HEAD_BYTES ? 0 : view.getInt32(this.at + Header.key + 8)
    heads[at] = high >>> 8
    heads[at + 1] = ((high & 0xff) << 16) | (middle >>> 16)
    heads[at + 2] = ((middle & 0xffff) << 8) | (low >>> 24)
    heads[at + 3] = ((low & 0xffffff) << 1) | (length > HEAD_BYTES ? GOES_ON : 0)
  }

  /** Moves the row, and in the same copy those after it that have its key, until `out` holds `length` bytes. */
  moveRowsTo(out: ByteWriter, length: number): void {
    const { at, view } = this
    const limit = at + length - out.length
    let end = at + view.getInt32(at + Header.length, true)
    while (end < limit && this.repeatsKeyAt(end)) end += view.getInt32(end + Header.length, true)
    out.reserve(end - at)
    out.copy(this.bytes, view, at, end)
    this.at = end
    this.load()
  }

  /** Whether a whole row is in memory there, with the key of the current one. */
  private repeatsKeyAt(row: number): boolean {
    const { at, view, end } = this
    if (row + Header.key > end || row + view.getInt32(row + Header.length, true) > end) return false
    const keyEnd = Header.key + view.getInt32(at + Header.keyLength, true)
    for (let offset = Header.key; offset < keyEnd; offset += 4) {
      if (view.getInt32(at + offset, true) !== view.getInt32(row + offset, true)) return false
    }
    return true
  }

  /** Compares what follows the heads. No key is the start of another, so they differ before either ends, or not at all. */
  compareTails(other: Cursor): number {
    const end = Header.key + this.view.getInt32(this.at + Header.keyLength, true)
    for (let offset = Header.key + HEAD_BYTES; offset < end; offset += 4) {
      const ours = this.view.getUint32(this.at + offset)
      const theirs = other.view.getUint32(other.at + offset)
      if (ours !== theirs) return ours < theirs ? -1 : 1
    }
    return 0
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
    this.at = this.fetched = 0
    this.end = Math.min(this.bytes.length, unread.end - start)
    unread.file.fill(this.bytes.subarray(0, this.end), start)
    unread.start = start + this.end
  }
}

/** -1 if a difference is negative once the places below it have borrowed, and else 0. */
const borrow = (difference: number, below: number) => ((difference + below) | 0) >> 31

/** Merges cursors by a knockout. A tie goes to the earlier one, which keeps the sort stable. */
export class Merge {
  /** The winner at each node. Node 1 is the root, and the leaves are the second half. */
  private readonly winners: Int32Array
  /** The head of each cursor. */
  private readonly heads: Int32Array

  constructor(private readonly cursors: readonly Cursor[]) {
    const leaves = 2 ** Math.ceil(Math.log2(cursors.length))
    const spent = new Cursor(new Uint8Array(0), viewOf(new Uint8Array(0)), 0, 0)
    this.cursors = Array.from({ length: leaves }, (_, leaf) => cursors[leaf] ?? spent)
    this.winners = new Int32Array(2 * leaves)
    this.heads = new Int32Array(HEAD_WORDS * leaves)
    for (const [leaf, cursor] of this.cursors.entries()) {
      cursor.load()
      cursor.putHead(this.heads, HEAD_WORDS * leaf)
      this.winners[leaves + leaf] = leaf
    }
    for (let node = leaves - 1; node > 0; node--)
      this.winners[node] = this.play(this.winners[2 * node], this.winners[2 * node + 1])
  }

  /** Appends the next rows, until `out` holds `length` bytes or they end. Gives whether there were any. */
  fill(out: ByteWriter, length: number): boolean {
    const { winners, cursors, heads } = this
    const leaves = winners.length >> 1
    while (leaves > 0 && out.length < length && !cursors[winners[1]].done) {
      let winner = winners[1]
      cursors[winner].moveRowsTo(out, length)
      cursors[winner].putHead(heads, HEAD_WORDS * winner)
      for (let node = leaves + winner; node > 1; node >>= 1) {
        winner = this.play(winner, winners[node ^ 1])
        winners[node >> 1] = winner
      }
    }
    return out.length > 0
  }

  private play(one: number, other: number): number {
    const { heads } = this
    const a = Math.imul(one, HEAD_WORDS)
    const b = Math.imul(other, HEAD_WORDS)
    const first = (heads[a] - heads[b]) | 0
    const second = (heads[a | 1] - heads[b | 1]) | 0
    const third = (heads[a | 2] - heads[b | 2]) | 0
    const fourth = (heads[a | 3] - heads[b | 3]) | 0
    if ((first | second | third | fourth | (~heads[a | 3] & GOES_ON)) === 0) return this.playOn(one, other)
    // The sign of a long subtraction picks the winner, where a branch would be mispredicted half the time.
    const isFirst = borrow(first, borrow(second, borrow(third, borrow(fourth, (one - other) >> 31))))
    return other ^ ((one ^ other) & isFirst)
  }

  /** For two whose heads are the same. */
  private playOn(one: number, other: number): number {
    return (this.cursors[one].compareTails(this.cursors[other]) || one - other) < 0 ? one : other
  }
}

import { ByteWriter, viewOf } from '../../../../lib/data/byte-writer.js'
import { allRows } from '../../../../lib/data/rows.js'
import type { LeafColumn } from '../shape.js'
import type { Piece } from './piece.js'
import { append, Strip } from './strip.js'
import { bytesOf, countValues, writtenTo } from './words.js'

function addShifted(picks: DataView, count: number, shift: number, into: Int32Array): void {
  for (let i = 0; i < count; i++) into[i] = picks.getInt32(i << 2, true) + shift
}

/** The pieces of one leaf of a row group, joined. */
export class HeldColumn {
  private readonly strip: Strip
  /** Empty until a piece comes with picks. From then on, every value has one. */
  private readonly picks = new ByteWriter(64)
  /** How many values the strip has, once there are picks. */
  private words = 0
  private plainBytes = 0

  constructor(readonly leaf: LeafColumn) {
    this.strip = new Strip(leaf)
  }

  /** The bytes that it would have with no dictionary. */
  get size(): number {
    return this.strip.repetitions.length + this.strip.definitions.length + this.plainBytes
  }

  add({ repetitions, definitions, values, picks, plainBytes }: Piece): void {
    const { strip } = this
    if (picks.length > 0 && this.picks.length === 0) this.addPicks(writtenTo(strip.values))
    if (picks.length > 0 || this.picks.length > 0) this.addPicks(values, picks)
    append(strip.repetitions, repetitions)
    append(strip.definitions, definitions)
    append(strip.values, values)
    this.plainBytes += plainBytes
  }

  /** Gives all that it holds, which lasts until the next `add`. */
  drain(): Piece {
    const piece = { ...this.strip.piece, picks: writtenTo(this.picks), plainBytes: this.plainBytes }
    this.strip.clear()
    this.picks.length = this.words = this.plainBytes = 0
    return piece
  }

  /** With no picks, each value is picked once. */
  private addPicks(values: Uint8Array, given?: Uint8Array): void {
    const words = countValues(values, this.leaf.width)
    const picks = given?.length ? given : bytesOf(allRows(words))
    this.picks.reserve(picks.length)
    const count = picks.length >> 2
    addShifted(viewOf(picks), count, this.words, new Int32Array(this.picks.bytes.buffer, this.picks.length, count))
    this.picks.length += picks.length
    this.words += words
  }
}

import type { Part } from './client/types.js'

const FIRST_OFFSETS = 16
/** Checkpoints and rebalances wait for the piece at hand, and so does an open transaction. */
const PIECE_MILLISECONDS = 250

/** Cuts fetches into pieces that the flow gets through in a moment, however slow its functions are. */
export class Pace {
  constructor(private offsets = FIRST_OFFSETS) {}

  /** The parts of each piece. The size is looked up anew for each. */
  *piecesOf(parts: readonly Part[]): Generator<{ parts: Part[]; isLast: boolean }> {
    let piece: Part[] = []
    let room = this.offsets
    for (let part of parts) {
      while (part.next - part.first > room) {
        const cut = part.first + room
        yield { parts: room > 0 ? [...piece, { ...part, next: cut }] : piece, isLast: false }
        ;[piece, room, part] = [[], this.offsets, { ...part, first: cut }]
      }
      piece.push(part)
      room -= Math.max(0, part.next - part.first)
    }
    yield { parts: piece, isLast: true }
  }

  /** A piece of partitions that have been lost may have been quick only because it was dropped. */
  learn(parts: readonly Part[], milliseconds: number, { mayBeDropped }: { mayBeDropped: boolean }): void {
    const offsets = parts.reduce((sum, { first, next }) => sum + Math.max(0, next - first), 0)
    const fitting = Math.floor((offsets * PIECE_MILLISECONDS) / Math.max(milliseconds, 0.01))
    // A quick piece says little about much larger ones, and a small quick one nothing about smaller ones.
    if (milliseconds > PIECE_MILLISECONDS) this.offsets = Math.max(1, fitting)
    else if (!mayBeDropped) this.offsets = Math.max(this.offsets, Math.min(fitting, 16 * offsets))
  }
}

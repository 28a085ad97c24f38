// A column whose cells repeat is converted once for each different cell.

import { viewOf } from '../../../../lib/data/byte-writer.js'
import type { Repeats } from '../../../../lib/data/repeats.js'
import { allocate } from '../../../../lib/data/scratch.js'
import type { Piece } from './piece.js'
import { bytesOf, lengthAt } from './words.js'

/** Fills in the levels, and the word of each row that is not null. Gives the number of those. */
function leaveOutNulls(ids: Int32Array, words: Int32Array, definitions: Uint8Array, picks: Int32Array): number {
  let count = 0
  for (let i = 0; i < ids.length; i++) {
    const word = words[ids[i]]
    const isDefined = ~word >>> 31
    definitions[i] = isDefined
    picks[count] = word
    count = (count + isDefined) | 0
  }
  return count
}

/** Fills in the word of each first row, or -1 for a null. Gives the length of the values with their repeats. */
function numberWords({ definitions, values }: Piece, counts: Int32Array, width: number, words: Int32Array): number {
  const view = viewOf(values)
  let plainBytes = 0
  for (let id = 0, word = 0, at = 0; id < words.length; id++) {
    words[id] = definitions[id] ? word++ : -1
    const length = definitions[id] ? lengthAt(view, at, width) : 0
    plainBytes += counts[id] * length
    at += length
  }
  return plainBytes
}

/** The piece for all rows, from that for the first row with each cell. */
export function withRepeats(firsts: Piece, { ids, counts }: Repeats, width: number): Piece {
  const words = allocate(Int32Array, counts.length)
  const plainBytes = numberWords(firsts, counts, width, words)
  const definitions = allocate(Uint8Array, ids.length).fill(1)
  let picks = ids
  if (firsts.definitions.includes(0)) {
    picks = allocate(Int32Array, ids.length)
    picks = picks.subarray(0, leaveOutNulls(ids, words, definitions, picks))
  }
  return { repetitions: firsts.repetitions, definitions, values: firsts.values, picks: bytesOf(picks), plainBytes }
}

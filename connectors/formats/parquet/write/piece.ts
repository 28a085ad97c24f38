// Rows go from any thread to the assembler as their count, then a piece of each leaf.

import { copyBytes, viewOf } from '../../../../lib/data/byte-writer.js'
import { allocateOutput } from '../../../../lib/data/scratch.js'
import { countOf, type LeafColumn } from '../shape.js'
import { endOfValues, spelledOut } from './words.js'

/** Some entries of one leaf: a byte for each level, and the values in the plain encoding. */
export interface Piece {
  repetitions: Uint8Array
  definitions: Uint8Array
  values: Uint8Array
  /** Unless this is empty, `values` are only the different ones, and this has a 32-bit index of them for each value. */
  picks: Uint8Array
  /** The length of `values` with their repeats. */
  plainBytes: number
}

export const noPicks = new Uint8Array(0)

const partsOf = ({ repetitions, definitions, values, picks }: Piece) => [repetitions, definitions, values, picks]
const FIGURES = 5

export function packPieces(rows: number, pieces: Piece[]): Uint8Array {
  const figures = [rows]
  let at = 8 * (1 + FIGURES * pieces.length)
  for (const piece of pieces) figures.push(...partsOf(piece).map(({ length }) => length), piece.plainBytes)
  const parts = pieces.flatMap(partsOf)
  const packed = allocateOutput(parts.reduce((sum, { length }) => sum + length, at))
  copyBytes(new Uint8Array(new Float64Array(figures).buffer), packed)
  for (const part of parts) {
    copyBytes(part, packed, at)
    at += part.length
  }
  return packed
}

export function unpackPieces(packed: Uint8Array, count: number): { rows: number; pieces: Piece[] } {
  const view = viewOf(packed)
  let figures = 0
  let at = 8 * (1 + FIGURES * count)
  const figure = () => view.getFloat64(8 * figures++, true)
  function part(): Uint8Array {
    const start = at
    at += figure()
    return packed.subarray(start, at)
  }
  const piece = () => ({
    repetitions: part(),
    definitions: part(),
    values: part(),
    picks: part(),
    plainBytes: figure(),
  })
  return { rows: figure(), pieces: Array.from({ length: count }, piece) }
}

/** A piece's first `rows` rows and the rest. Each has only its own values, or one would leak into the other's dictionary. */
export function split(piece: Piece, rows: number, leaf: LeafColumn): [Piece, Piece] {
  const { repetitions, definitions, picks } = piece
  const values = picks.length > 0 ? spelledOut(piece.values, picks, leaf.width) : piece.values
  let entries = leaf.maxRepetition === 0 ? rows : 0
  for (let row = 0; leaf.maxRepetition > 0 && row < rows; row++) entries = repetitions.indexOf(0, entries + 1)
  const end = endOfValues(values, countOf(definitions.subarray(0, entries), leaf.maxDefinition), leaf.width)
  const part = (levels: [number, number?], bytes: Uint8Array): Piece => ({
    repetitions: repetitions.subarray(...levels),
    definitions: definitions.subarray(...levels),
    values: bytes,
    picks: noPicks,
    plainBytes: bytes.length,
  })
  return [part([0, entries], values.subarray(0, end)), part([entries], values.subarray(end))]
}

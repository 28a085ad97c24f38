import { ByteWriter, viewOf } from '../../../../lib/data/byte-writer.js'
import { Problem } from '../../../../lib/data/problem.js'
import type { Whole } from '../../../../lib/data/whole.js'
import type { LeafColumn } from '../shape.js'
import { noPicks, type Piece } from './piece.js'
import { writtenTo } from './words.js'

export function append(out: ByteWriter, bytes: Uint8Array): void {
  out.reserve(bytes.length)
  out.copy(bytes, viewOf(bytes), 0, bytes.length)
}

/** A piece that is being written. */
export class Strip {
  readonly repetitions = new ByteWriter(64)
  readonly definitions = new ByteWriter(64)
  readonly values = new ByteWriter(64)

  constructor(readonly leaf: LeafColumn) {}

  get piece(): Piece {
    const values = writtenTo(this.values)
    const [repetitions, definitions] = [writtenTo(this.repetitions), writtenTo(this.definitions)]
    return { repetitions, definitions, values, picks: noPicks, plainBytes: values.length }
  }

  clear(): void {
    this.repetitions.length = this.definitions.length = this.values.length = 0
  }

  addLevels(repetition: number, definition: number): void {
    this.definitions.reserve(1)
    this.definitions.byte(definition)
    if (this.leaf.maxRepetition === 0) return
    this.repetitions.reserve(1)
    this.repetitions.byte(repetition)
  }

  /** Gives a problem if the leaf cannot hold it. */
  addScalar(scalar: unknown): Problem | undefined {
    const stored = this.leaf.toStored(scalar)
    if (stored instanceof Problem) return stored
    if (typeof stored === 'string') this.addText(stored)
    else if (stored instanceof Uint8Array) this.addBytes(stored)
    else this.addNumber(stored as Whole)
    return undefined
  }

  addText(text: string): void {
    const { values } = this
    const start = values.length
    values.reserve(4)
    values.length += 4
    values.text(text)
    values.view.setUint32(start, values.length - start - 4, true)
  }

  private addBytes(bytes: Uint8Array): void {
    const { values } = this
    if (this.leaf.width === 0) {
      values.reserve(4)
      values.view.setUint32(values.length, bytes.length, true)
      values.length += 4
    }
    append(values, bytes)
  }

  private addNumber(value: Whole): void {
    const { values, leaf } = this
    values.reserve(leaf.width)
    const { view, length } = values
    if (leaf.physical === 'INT64') view.setBigInt64(length, BigInt(value), true)
    else if (leaf.physical === 'INT32') view.setInt32(length, Number(value), true)
    else if (leaf.physical === 'DOUBLE') view.setFloat64(length, Number(value), true)
    else if (leaf.physical === 'FLOAT') view.setFloat32(length, Number(value), true)
    else view.setUint8(length, Number(value))
    values.length += leaf.width
  }
}

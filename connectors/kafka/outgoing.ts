import { copyBytes, joinBytes, viewOf } from '../../lib/data/byte-writer.js'
import { allocateOutput } from '../../lib/data/scratch.js'
import type { BuiltBatch } from './codec/types.js'

// What passes between a sink's encoders, on any thread, and its writer on the main one.

/** Figures that the main thread keeps fresh for every encoder, at these places of a shared array. */
export const FACT = { partitions: 0, maxBatchBytes: 1, schemaId: 2 } as const

export const newFacts = (): Int32Array => new Int32Array(new SharedArrayBuffer(4 * Object.keys(FACT).length))

export interface Destination {
  facts: Int32Array
  /** The Avro schema to write with, unless it is to be derived from the columns. */
  schema?: string
  /** Registers a derived schema and sets its id among the facts. Only the main thread has it. */
  register?(schema: string): Promise<void>
}

/** For a sink that could not be prepared, which is still bound so that its other faults are found. */
export const nowhere = (): Destination => ({ facts: newFacts() })

const PREFIX_BYTES = 12

/** Record batches as one run of bytes, each after its partition and its sizes. */
export function packBatches(batches: readonly BuiltBatch[]): Uint8Array {
  const packed = allocateOutput(batches.reduce((sum, { bytes }) => sum + PREFIX_BYTES + bytes.length, 0))
  const view = viewOf(packed)
  let at = 0
  for (const { partition, plainSize, bytes } of batches) {
    for (const [index, number] of [partition, plainSize, bytes.length].entries()) view.setInt32(at + 4 * index, number)
    copyBytes(bytes, packed, at + PREFIX_BYTES)
    at += PREFIX_BYTES + bytes.length
  }
  return packed
}

/** The batches are copies, as the producer keeps them until they are acknowledged. */
export function unpackBatches(pieces: readonly Uint8Array[]): BuiltBatch[] {
  const packed = joinBytes(pieces)
  const view = viewOf(packed)
  const batches: BuiltBatch[] = []
  for (let at = 0; at < packed.length; ) {
    const [partition, plainSize, length] = [0, 4, 8].map((offset) => view.getInt32(at + offset))
    at += PREFIX_BYTES + length
    batches.push({ partition, plainSize, bytes: packed.subarray(at - length, at) })
  }
  return batches
}

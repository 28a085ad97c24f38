import { Fault, messageOf } from '../../../../lib/component/errors.js'
import { ByteWriter } from '../../../../lib/data/byte-writer.js'
import type { Problem } from '../../../../lib/data/problem.js'
import { resolverOf, writeStored } from '../schema/avsc.js'
import { type AvroSchema, memoized } from '../schema/schema.js'
import { Misfit } from '../schema/shape.js'
import { Cursor, joinInScratch } from './binary.js'
import { check } from './check.js'
import { countRecords, type Guard, type Runs, readRuns } from './runs.js'

const resolvers = memoized((writer: AvroSchema) =>
  memoized((reader: AvroSchema) => {
    try {
      return resolverOf(writer.shape, reader.shape)
    } catch (cause) {
      const hint = 'A new field needs a default, a renamed one an alias, and a type may only widen.'
      throw new Fault(`the data cannot be read with the given schema: ${messageOf(cause)}`, { hint, cause })
    }
  }),
)

/** Throws unless every record of one schema can be read as the other. */
export const checkResolves = (writer: AvroSchema, reader: AvroSchema): void => void resolvers(writer)(reader)

export interface Resolved extends Runs {
  problems: Map<number, Problem>
  /** Where each record lay before. */
  originals: Int32Array
  room: number
}

const out = new ByteWriter(256)

/** Writes records again as the reader's schema has them, one to a run. One that has a problem is left empty. */
export function resolve(runs: Runs, writer: AvroSchema, reader: AvroSchema, guard: Guard): Resolved {
  const resolver = resolvers(writer)(reader)
  const cursor = new Cursor(runs.bytes)
  const size = countRecords(runs)
  const [bounds, originals] = [new Int32Array(2 * size), new Int32Array(2 * size)]
  out.length = 0
  readRuns(cursor, runs, guard, (end) => {
    for (let { row } = cursor; row < end; row++) {
      const start = cursor.at
      cursor.row = row
      for (const { shape, column } of writer.fields) check(cursor, shape, column)
      originals[2 * row] = start
      originals[2 * row + 1] = cursor.at
      bounds[2 * row] = out.length
      try {
        if (!cursor.problems.has(row)) {
          writeStored(out, reader.shape, reader.shape.type.decode(cursor.buffer, start, resolver).value)
        }
      } catch (thrown) {
        if (!(thrown instanceof Misfit)) throw thrown
        cursor.problems.set(row, thrown.problem)
      }
      bounds[2 * row + 1] = out.length
    }
  })
  const bytes = joinInScratch([out.bytes.subarray(0, out.length)])
  return { bytes, bounds, originals, problems: cursor.problems, room: cursor.room }
}

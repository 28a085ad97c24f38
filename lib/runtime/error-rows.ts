import { isUtf8 } from 'node:buffer'
import { type Batch, noColumns } from '../data/batch.js'
import { bufferOf } from '../data/convert.js'
import { formatJson } from '../data/json.js'
import { objectsOf } from '../data/objects.js'
import { allRows } from '../data/rows.js'
import { newVector, setValue } from '../data/vector.js'
import { errorSchema } from '../plan/bind.js'
import type { Failure } from './outcome.js'

/** A row's record as it came: its text, base64 if it is binary, or the JSON of an object. */
export function recordOf(batch: Batch, row: number): string {
  const { records } = batch.origin
  if (records.kind === 'bytes') {
    const bytes = bufferOf(records.bytes).subarray(records.bounds[2 * row], records.bounds[2 * row + 1])
    return bytes.toString(isUtf8(bytes) ? 'utf8' : 'base64')
  }
  const [object] = objectsOf({ ...batch, columns: records.columns }, Int32Array.of(row))
  try {
    return formatJson(object)
  } catch {
    return '[an object that has no JSON form]'
  }
}

/** Error rows for failures of one source. They keep the places of the rows that they stand for. */
export function batchOfFailures(failures: readonly Failure[]): Batch {
  const size = failures.length
  const columns = new Map(
    errorSchema.columns.map(({ name, type }) => {
      const vector = newVector(type, size)
      for (const [row, failure] of failures.entries()) setValue(vector, row, failure[name as keyof Failure])
      return [name, vector]
    }),
  )
  const [{ source, position: firstLine }] = failures
  const lines = Int32Array.from(failures, ({ position }) => position - firstLine)
  const origin = { source, firstLine, lines, records: { kind: 'columns', columns } } as const
  return { size, rows: allRows(size), columns, hidden: noColumns, origin }
}

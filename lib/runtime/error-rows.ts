import { isUtf8 } from 'node:buffer'
import { type Batch, lineOf, sourceOf } from '../data/batch.js'
import { bufferOf } from '../data/convert.js'
import { formatJson } from '../data/json.js'
import { messageAt, ORIGINAL_MESSAGE } from '../data/messages.js'
import { objectsOf } from '../data/objects.js'
import type { Problem } from '../data/problem.js'
import { allRows } from '../data/rows.js'
import { valuesOf } from '../data/vector.js'
import { errorSchema } from '../plan/bind.js'
import { type Failure, placeOf } from './outcome.js'

/** A row's record as it came: its text, base64 if it is binary, or the JSON of an object. */
function recordOf(batch: Batch, row: number): string {
  const { records } = batch.origin
  if (records.kind === 'bytes') {
    const bytes = bufferOf(records.bytes).subarray(records.bounds[2 * row], records.bounds[2 * row + 1])
    return bytes.toString(isUtf8(bytes) && !bytes.includes(0) ? 'utf8' : 'base64')
  }
  const [object] = objectsOf({ ...batch, columns: records.columns }, Int32Array.of(row))
  try {
    return formatJson(object)
  } catch {
    return '[an object that has no JSON form]'
  }
}

/** `record` is given for one that never became a row, and `row` is then its line within the batch. */
export function failureOf(
  stage: string,
  batch: Batch,
  row: number,
  { code, message }: Problem,
  record?: string,
): Failure {
  const { firstLine, messages, records } = batch.origin
  const source = sourceOf(batch, row)
  const position = record === undefined ? lineOf(batch, row) : firstLine + row
  const turn = batch.origin.turns?.[row]
  if (!messages || records.kind !== 'bytes') {
    return { stage, code, message, source, position, turn, record: record ?? recordOf(batch, row) }
  }
  const original = messageAt(messages, records, row)
  if (batch.tombstones) original.value = null
  return { stage, code, message, source: original.topic, position, turn, record: recordOf(batch, row), original }
}

/** Error rows for failures of one source. They keep the places of the rows that they stand for. */
export function batchOfFailures(failures: readonly Failure[]): Batch {
  const size = failures.length
  const columns = new Map(
    errorSchema.columns.map(({ name, type }) => {
      const cellOf = (failure: Failure) => (name === 'position' ? placeOf(failure) : failure[name as keyof Failure])
      return [name, valuesOf(type as 'text' | 'json', failures.map(cellOf))]
    }),
  )
  const [{ source, position: firstLine }] = failures
  const lines = Int32Array.from(failures, ({ position }) => position - firstLine)
  const origin = { source, firstLine, lines, records: { kind: 'columns', columns } } as const
  const originals = valuesOf(
    'json',
    failures.map(({ original }) => original ?? null),
  )
  return { size, rows: allRows(size), columns, hidden: new Map([[ORIGINAL_MESSAGE, originals]]), origin }
}

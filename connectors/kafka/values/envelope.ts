import type { Input } from '../../../lib/component/operator.js'
import type { Parsed, Zod } from '../../../lib/component/options.js'
import { namesOf } from '../../../lib/component/schema.js'
import type { Batch } from '../../../lib/data/batch.js'
import { writeHeaders } from '../../../lib/data/headers.js'
import { formatJson } from '../../../lib/data/json.js'
import type { Ranges } from '../../../lib/data/messages.js'
import { namesMatching } from '../../../lib/data/names.js'
import type { Fail } from '../../../lib/data/problem.js'
import { jsReader, read } from '../../../lib/data/read.js'
import { COMPRESSIONS } from '../codec/types.js'
import { rangesOf, writeCell } from './ranges.js'

export const envelopeOptions = (z: Zod) =>
  z.strictObject({
    key: z.string().optional().describe('A column or an expression. By default a record from a topic keeps its key.'),
    keyFormat: z.enum(['text', 'json', 'bytes']).default('text'),
    headers: z
      .record(z.string(), z.string())
      .optional()
      .describe('Columns or expressions by header name. By default a record from a topic keeps its headers.'),
    compression: z.enum(COMPRESSIONS).default('none').describe('How record batches are compressed.'),
  })

export type EnvelopeOptions = Parsed<ReturnType<typeof envelopeOptions>>

/** Gives each row's text, bytes or null. */
type Cells = (batch: Batch, fail: Fail) => (row: number) => unknown

function cellsOf(given: string, input: Input, asJson: boolean): Cells {
  const isColumn = namesMatching(given, namesOf(input.schema)).length > 0
  const { column, run } = input.compileColumn('', isColumn ? `"${given.replaceAll('"', '""')}"` : given)
  return (batch, fail) => {
    const vector = run(batch, fail)
    if (asJson) {
      const valueAt = jsReader(vector)
      return (row) => (valueAt(row) == null ? null : formatJson(valueAt(row)))
    }
    const { values } = read(vector, column.type === 'bytes' ? 'bytes' : 'text', batch.rows, batch.size, fail)
    return (row) => values[row] ?? null
  }
}

/** The keys and headers of a batch's records, by row number: the sink's own, or else those that they came with. */
export function envelopeWriter({ key, keyFormat, headers }: EnvelopeOptions, input: Input) {
  const keyCells = key === undefined ? undefined : cellsOf(key, input, keyFormat === 'json')
  const headerCells =
    headers && Object.entries(headers).map(([name, given]) => ({ name, cells: cellsOf(given, input, false) }))

  function ownKeys(cells: Cells, batch: Batch, fail: Fail): Ranges {
    const cellAt = cells(batch, fail)
    return rangesOf(batch, (out, row) => writeCell(out, cellAt(row)))
  }

  function ownHeaders(named: NonNullable<typeof headerCells>, batch: Batch, fail: Fail): Ranges {
    const readers = named.map(({ name, cells }) => ({
      name,
      cellAt: cells(batch, fail) as (row: number) => string | null,
    }))
    return rangesOf(batch, (out, row) =>
      writeHeaders(
        out,
        readers.map(({ name, cellAt }) => [name, cellAt(row)]),
      ),
    )
  }

  return (batch: Batch, fail: Fail): { keys?: Ranges; headers?: Ranges } => ({
    keys: keyCells ? ownKeys(keyCells, batch, fail) : batch.origin.messages?.keys,
    headers: headerCells ? ownHeaders(headerCells, batch, fail) : batch.origin.messages?.headers,
  })
}

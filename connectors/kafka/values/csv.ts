import { isUtf8 } from 'node:buffer'
import type { Decoded, RecordFormat } from '../../../lib/component/format.js'
import type { Zod } from '../../../lib/component/options.js'
import { namesOf } from '../../../lib/component/schema.js'
import { bufferOf } from '../../../lib/data/convert.js'
import { type Ranges, rangeAt } from '../../../lib/data/messages.js'
import { Problem } from '../../../lib/data/problem.js'
import { valuesOf } from '../../../lib/data/vector.js'
import { csvEncoder } from '../../formats/csv/encode.js'
import { notUtf8, quoteProblems, wrongWidth } from '../../formats/csv/problems.js'
import { type CsvRecord, readRecord } from '../../formats/csv/record.js'
import type { Destination } from '../outgoing.js'
import { decodedValues, topicDecoder } from './decoder.js'
import { type EncodeValues, topicEncoder } from './encoder.js'
import { type EnvelopeOptions, envelopeOptions } from './envelope.js'

export interface CsvValues {
  names: string[]
  delimiter: string
}

const delimiterOption = (z: Zod) => z.enum([',', ';', '\t', '|']).default(',').describe('The mark between fields.')

const severalRecords = new Problem('wrong_field_count', 'the value holds more than one CSV record')

function cellsOf(value: Uint8Array, { names, delimiter }: CsvValues): string[] | Problem {
  if (!isUtf8(value)) return notUtf8
  const { fields, fault, next } = readRecord(value, 0, delimiter.charCodeAt(0), true) as CsvRecord
  if (fault || next < value.length) return fault ? quoteProblems[fault] : severalRecords
  if (fields.length !== names.length) return wrongWidth(fields.length, names.length)
  const buffer = bufferOf(value)
  return fields.map(({ start, end, quoted }) =>
    quoted ? buffer.toString('utf8', start + 1, end - 1).replaceAll('""', '"') : buffer.toString('utf8', start, end),
  )
}

function decode(values: Ranges, layout: CsvValues): Decoded {
  const records = Array.from({ length: values.bounds.length / 2 }, (_, row) =>
    cellsOf(rangeAt(values, row) as Uint8Array, layout),
  )
  const column = (index: number) => records.map((cells) => (cells instanceof Problem ? null : cells[index]))
  const columns = new Map(layout.names.map((name, index) => [name, valuesOf('untyped', column(index))]))
  return decodedValues(values, columns, (row) => (records[row] instanceof Problem ? records[row] : undefined))
}

/** The lines that a file would get, each without its line end. */
function lineEncoder(names: string[], delimiter: string): EncodeValues {
  const encoder = csvEncoder(names, delimiter, false)
  return (batch, fail) => {
    const failed = new Set<number>()
    const bytes = encoder.encode(batch, (row, problem) => {
      failed.add(row)
      fail(row, problem)
    }) as Uint8Array
    const bounds = new Int32Array(2 * batch.size)
    let at = 0
    for (const row of batch.rows.filter((row) => !failed.has(row))) {
      const { start, end, next } = readRecord(bytes, at, delimiter.charCodeAt(0), true) as CsvRecord
      bounds.set([start, end], 2 * row)
      at = next
    }
    return { bytes, bounds }
  }
}

export const csv: RecordFormat = {
  kind: 'recordFormat',
  name: 'csv',
  summary: 'Each value is one CSV record, whose fields are named by columns.',
  reading: { options: (z) => z.strictObject({ delimiter: delimiterOption(z) }), decode: topicDecoder({ decode }) },
  writing: {
    options: (z) => envelopeOptions(z).extend({ delimiter: delimiterOption(z) }),
    fixedColumns: true,
    tombstones: true,
    bind: (options: EnvelopeOptions & { delimiter: string }, input, destination: Destination) =>
      topicEncoder(options, input, destination, () => lineEncoder(namesOf(input.schema), options.delimiter)),
  },
}

import { isUtf8 } from 'node:buffer'
import { Fault } from '../../../lib/component/errors.js'
import type { BadRecord, Decoded, RecordFormat } from '../../../lib/component/format.js'
import type { Input } from '../../../lib/component/operator.js'
import { withRows } from '../../../lib/data/batch.js'
import { bufferOf } from '../../../lib/data/convert.js'
import { type Ranges, rangeAt } from '../../../lib/data/messages.js'
import { Problem } from '../../../lib/data/problem.js'
import { read } from '../../../lib/data/read.js'
import { valuesOf } from '../../../lib/data/vector.js'
import type { Destination } from '../outgoing.js'
import { batchOfValues, topicDecoder } from './decoder.js'
import { type EncodeValues, topicEncoder } from './encoder.js'
import { type EnvelopeOptions, envelopeOptions } from './envelope.js'
import { rangesOf, writeCell } from './ranges.js'

const notUtf8 = new Problem('bad_encoding', 'the value is not UTF-8; read it with format: bytes')

function decodePlain(values: Ranges, type: 'text' | 'bytes'): Decoded {
  const bad: BadRecord[] = []
  const cells = Array.from({ length: values.bounds.length / 2 }, (_, line) => {
    const value = bufferOf(rangeAt(values, line) as Uint8Array)
    if (type === 'bytes') return value
    if (isUtf8(value)) return value.toString()
    bad.push({ line, problem: notUtf8, record: '' })
    return null
  })
  const batch = batchOfValues(values, new Map([['value', valuesOf(type, cells)]]))
  return {
    batch: withRows(
      batch,
      batch.rows.filter((row) => cells[row] !== null),
    ),
    bad,
  }
}

function plainEncoder(input: Input, type: 'text' | 'bytes'): EncodeValues {
  const { columns } = input.schema
  if (columns.length > 1) {
    throw new Fault(`a ${type} value is one column, and these rows have ${columns.length}`, {
      hint: 'Select one first.',
    })
  }
  return (batch, fail) => {
    const [vector = valuesOf(type, [])] = batch.columns.values()
    const { values } = read(vector, type, batch.rows, batch.size, fail)
    return rangesOf(batch, (out, row) => writeCell(out, values[row]))
  }
}

const plain = (name: 'text' | 'bytes', summary: string): RecordFormat => ({
  kind: 'recordFormat',
  name,
  summary,
  reading: {
    options: (z) => z.strictObject({}),
    decode: topicDecoder({ decode: (values) => decodePlain(values, name) }),
  },
  writing: {
    options: envelopeOptions,
    fixedColumns: true,
    tombstones: true,
    bind: (options: EnvelopeOptions, input, destination: Destination) =>
      topicEncoder(options, input, destination, () => plainEncoder(input, name)),
  },
})

export const text = plain('text', 'Each value is UTF-8 text, in the column value.')
export const bytes = plain('bytes', 'Each value is bytes, in the column value.')

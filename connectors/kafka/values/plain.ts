import { isUtf8 } from 'node:buffer'
import { Fault } from '../../../lib/component/errors.js'
import type { Decoded, RecordFormat } from '../../../lib/component/format.js'
import type { Input } from '../../../lib/component/operator.js'
import { bufferOf } from '../../../lib/data/convert.js'
import { type Ranges, rangeAt } from '../../../lib/data/messages.js'
import { Problem } from '../../../lib/data/problem.js'
import { read } from '../../../lib/data/read.js'
import { valuesOf } from '../../../lib/data/vector.js'
import type { Destination } from '../outgoing.js'
import { decodedValues, topicDecoder } from './decoder.js'
import { type EncodeValues, topicEncoder } from './encoder.js'
import { type EnvelopeOptions, envelopeOptions } from './envelope.js'
import { rangesOf, writeCell } from './ranges.js'

const notUtf8 = new Problem('bad_encoding', 'the value is not UTF-8; read it with format: bytes')

function decodePlain(values: Ranges, type: 'text' | 'bytes'): Decoded {
  const cells = Array.from({ length: values.bounds.length / 2 }, (_, row) => {
    const value = bufferOf(rangeAt(values, row) as Uint8Array)
    return type === 'bytes' ? value : isUtf8(value) ? value.toString() : null
  })
  const columns = new Map([['value', valuesOf(type, cells)]])
  return decodedValues(values, columns, (row) => (cells[row] === null ? notUtf8 : undefined))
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

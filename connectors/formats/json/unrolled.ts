// `writeFields`, unrolled for one list of columns whose cells lie in one CSV chunk. Each column gets its key as
// constants and branches of its own. At a cell that is out of the ordinary, it leaves `writeFields` the rest of its fields.

import { type ByteWriter, viewOf } from '../../../lib/data/byte-writer.js'
import { marksCode } from '../../../lib/data/json-scan.js'
import type { Spans } from '../../../lib/data/vector.js'
import { Copy, type Field } from './fields.js'
import { writeFields } from './objects.js'

/** Gives the first column that it has not written. */
type Unrolled = (
  out: ByteWriter,
  fields: Field[],
  bytes: Uint8Array,
  view: DataView,
  bounds: Int32Array,
  base: number,
  row: number,
) => number

const MOST_WRITERS = 128
const MOST_FIELDS = 300
/** The time that V8 takes to optimise a function grows faster than its length. */
const FIELDS_A_WRITER = 12
/** Room for quotes or `null`, and the words that run past their end. */
const SPARE = 24

const generated = new Map<string, Unrolled>()

const loadCode = 'at = out.length, target = out.view, room = out.bytes.length'

/** Copies the cell to `to`, and moves that past it. Numbers and dates have been read, so they need no escapes. */
function copyCode({ copy, spans, vector }: Field): string {
  const quoteCode = copy === Copy.quoted ? 'target.setUint8(to, 0x22), to = (to + 1) | 0' : ''
  const isText = copy === Copy.quoted && vector === spans
  return `${quoteCode}
    for (marks = 0; start < end && marks === 0; start = (start + 4) | 0, to = (to + 4) | 0) {
      target.setInt32(to, (word = view.getInt32(start, true)), true)
      ${isText ? `marks = ${marksCode.specials}` : ''}
    }
    ${isText ? `if (((start - 4 + ${marksCode.first}) | 0) < end && marks !== 0) break row` : ''}
    to = (to - start + end) | 0
    ${quoteCode}`
}

function cellCode(field: Field, column: number): string {
  const { key, keyLength } = field
  const { offset, type } = field.spans as Spans
  const storeKey = Array.from(key, (_, i) => `target.setFloat64((at + ${8 * i}) | 0, key${column}_${i}, true)`)
  return `column = ${column}
    start = (bounds[(base + ${offset}) | 0] + 1) | 0
    end = bounds[(base + ${offset + 1}) | 0]
    if (end > last || ((at + end - start + ${keyLength + SPARE}) | 0) > room) break row
    ${storeKey.join('\n')}
    to = (at + ${keyLength}) | 0
    quoted = (((bytes[start] ^ 0x22) - 1) & (start - end)) >>> 31
    start = (start + quoted) | 0
    end = (end - quoted) | 0
    target.setInt32(to, ${Buffer.from('null').readInt32LE()}, true)
    next = (to + 4) | 0
    if (start < end || ${type === 'text'}) {
      ${copyCode(field)}
      next = to
    }
    at = next`
}

const otherCode = (column: number) =>
  `out.length = at, writeFields(out, fields, row, ${column}, ${column + 1}), ${loadCode}`

/** The names reach the code only as data. */
function generate(fields: Field[], isInTable: (field: Field) => boolean): Unrolled {
  const keys = fields.flatMap(({ key }, column) =>
    Array.from(key, (_, i) => `key${column}_${i} = keys[${column}][${i}]`),
  )
  // The number keeps V8 from sharing what it learns between writers with the same source.
  const source = `// ${generated.size}
    const ${keys}
    return function writeRow(out, fields, bytes, view, bounds, base, row) {
      const last = (bytes.length - 4) | 0
      let column = 0, start = 0, end = 0, quoted = 0, to = 0, next = 0, word = 0, marks = 0, ${loadCode}
      row: {
        ${fields.map((field, column) => (isInTable(field) ? cellCode(field, column) : otherCode(column))).join('\n')}
        column = ${fields.length}
      }
      out.length = at
      return column
    }`
  const keyWords = fields.map(({ key }) => key)
  return new Function('keys', 'writeFields', source)(keyWords, writeFields)
}

function groupWriter(out: ByteWriter, fields: Field[]): (row: number) => void {
  const table = fields.find(({ spans }) => spans?.syntax === 'csv')?.spans
  const isInTable = ({ spans }: Field) => spans?.bounds === table?.bounds && spans?.nulls === undefined
  const plain = (row: number) => writeFields(out, fields, row)
  if (!table) return plain

  const traitsOf = ({ copy, spans, vector }: Field) => [copy, spans?.offset, spans?.type, vector.kind]
  const signature = JSON.stringify(fields.map((field) => [field.name, isInTable(field) && traitsOf(field)]))
  if (!generated.has(signature) && generated.size < MOST_WRITERS) generated.set(signature, generate(fields, isInTable))
  const unrolled = generated.get(signature)
  if (!unrolled) return plain
  // Vectors come in many shapes, and code that met a new one would be thrown away.
  const { bytes, bounds, stride } = table
  const view = viewOf(bytes)
  return (row) => {
    const column = unrolled(out, fields, bytes, view, bounds, Math.imul(row, stride), row)
    if (column < fields.length) writeFields(out, fields, row, column)
  }
}

/** Gives a function that appends a row's fields, each after a comma. */
export function rowWriter(out: ByteWriter, fields: Field[]): (row: number) => void {
  if (fields.length > MOST_FIELDS) return (row) => writeFields(out, fields, row)
  const writers = Array.from({ length: Math.ceil(fields.length / FIELDS_A_WRITER) }, (_, group) =>
    groupWriter(out, fields.slice(group * FIELDS_A_WRITER, (group + 1) * FIELDS_A_WRITER)),
  )
  if (writers.length === 1) return writers[0]
  return (row) => {
    for (let group = 0; group < writers.length; group++) writers[group](row)
  }
}

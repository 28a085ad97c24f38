import { FIRST_DAY, LAST_DAY } from '../../../../lib/data/calendar.js'
import { type AvroSchema, type Field, memoized } from '../schema/schema.js'
import type { Cursor } from './binary.js'
import type { Filling } from './cell-reader.js'
import { cellReaderOf } from './read-cells.js'
import { isPlain } from './read-spans.js'

/** Reads records from the cursor's row up to `end`, and notes where each field starts. */
type ReadRecords = (cursor: Cursor, vectors: Filling[], edges: Int32Array, end: number) => void

/** No snippet looks further ahead than this. */
const LOOK_AHEAD = 72

/** A long of up to four bytes, with no branch on its length. It is stored if it passes `test`. */
const shortLong = (test: string) => (cells: string) =>
  `
  const word = view.getInt32(at, true), stops = ~word & 0x80808080, stop = stops & -stops
  const bits = word & (stop ^ (stop - 1))
  const zigzag = (bits & 0x7f) | ((bits >> 1) & 0x3f80) | ((bits >> 2) & 0x1fc000) | ((bits >> 3) & 0xfe00000)
  const value = (zigzag >> 1) ^ -(zigzag & 1)
  if (stops !== 0 && ${test}) { ${cells}[row] = value; at += (32 - Math.clz32(stop)) >> 3; break field }`

/** The commonest cells, by the name of their leaf. A snippet that does not `break` leaves the cell to its reader. */
const snippets: Record<string, (cells: string) => string> = {
  int: shortLong('true'),
  long: shortLong('true'),
  date: shortLong(`value >= ${FIRST_DAY} && value <= ${LAST_DAY}`),
  double: (cells) => `${cells}[row] = view.getFloat64(at, true); at += 8; break field`,
  string: (cells) => `
    const byte = bytes[at], stop = at + 1 + (byte >> 1)
    if ((byte & 0x81) === 0 && isPlain(view, at + 1, stop)) {
      ${cells}[2 * row] = at; ${cells}[2 * row + 1] = at = stop; break field
    }`,
}

const withCursor = (statement: string) => `cursor.at = at; ${statement}; at = cursor.at`

function fieldSource({ inner, nullBranch }: Field, i: number): string {
  const snippet = snippets[inner.leaf?.name ?? '']
  const call = (reader: string) => `${reader}${i}(cursor, vectors[${i}], row, field${i})`
  const branch = `
    let tag = bytes[at]
    if (tag === 0 || tag === 2) at++; else { ${withCursor('tag = 2 * cursor.choice(2)')} }
    if (tag === ${2 * nullBranch}) { ${call('readNull')}; break field }`
  return `
    edges[first + ${i}] = at
    field: {
      ${nullBranch < 0 ? '' : branch}
      ${snippet ? `if (at < safe) { ${snippet(`cells${i}`)} }` : ''}
      ${withCursor(call('read'))}
    }`
}

/**
 * `for (const field of fields) cellReaderOf(field).read(cursor, vector, row, field)` for each row, unrolled so that the
 * position stays in a register and each call sees one function. Nothing of the schema but numbers reaches the code.
 */
export const recordReaderOf = memoized(({ fields }: AvroSchema): ReadRecords => {
  const each = (line: (field: Field, i: number) => string) => fields.map(line).join('\n')
  const source = `
    ${each((_, i) => `const field${i} = fields[${i}], { read: read${i}, readNull: readNull${i} } = readers[${i}]`)}
    return (cursor, vectors, edges, end) => {
      const { bytes, view } = cursor, safe = bytes.length - ${LOOK_AHEAD}
      ${each((_, i) => `const cells${i} = vectors[${i}].values ?? vectors[${i}].bounds`)}
      for (let { row, at } = cursor; row < end; row++) {
        const first = row * ${fields.length + 1}
        cursor.row = row
        ${each(fieldSource)}
        edges[first + ${fields.length}] = cursor.at = at
        // A snippet may have gone past the end of the run, which this refuses.
        cursor.take(0)
      }
    }`
  return new Function('fields', 'readers', 'isPlain', source)(fields, fields.map(cellReaderOf), isPlain)
})

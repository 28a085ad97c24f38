import { FIRST_DAY, LAST_DAY } from '../../../../lib/data/calendar.js'
import { type Numbers, newVector, setValue, setWhole, type Values } from '../../../../lib/data/vector.js'
import type { Field } from '../schema/schema.js'
import { Misfit, orMisfit } from '../schema/shape.js'
import type { Cursor } from './binary.js'
import type { CellReader, ReadCell } from './cell-reader.js'
import { check } from './check.js'
import { present } from './present.js'
import { jsonReader, textReader } from './read-spans.js'

/** Any value, through avsc. The readers below are short cuts to the same results. */
const readAny: ReadCell<Numbers | Values> = (cursor, vector, row, { inner, column }) => {
  const start = cursor.at
  check(cursor, inner, column)
  try {
    const { value } = inner.type.decode(cursor.buffer, start)
    setValue(vector, row, inner.leaf ? orMisfit(inner.leaf.toScalar(value)) : present(inner, value))
  } catch (thrown) {
    if (!(thrown instanceof Misfit)) throw thrown
    cursor.fail(thrown.problem, column)
  }
}

/** For a value that a short cut has stepped over and cannot take. */
function readAgain(cursor: Cursor, start: number, vector: Numbers, row: number, field: Field): void {
  cursor.at = start
  readAny(cursor, vector, row, field)
}

const decoded = <V extends Numbers | Values = Numbers>(read: ReadCell<V>): CellReader => ({
  create: ({ type }, size) => newVector(type, size),
  read,
  readNull(_, vector: Numbers | Values, row) {
    if (vector.kind === 'values') vector.values[row] = null
    else vector.nulls[row] = 1
  },
})

const timestampReader = (micros: number) =>
  decoded((cursor, vector, row, field) => {
    const start = cursor.at
    const moment = Number(cursor.long()) * micros
    if (Math.abs(moment) <= Number.MAX_SAFE_INTEGER) vector.values[row] = moment
    else readAgain(cursor, start, vector, row, field)
  })

const readDecimal: ReadCell<Numbers> = (cursor, vector, row, field) => {
  const { bytes, at: before } = cursor
  const start = field.inner.kind === 'fixed' ? cursor.take(field.inner.size) : cursor.sized()
  let units = start < cursor.at ? (bytes[start] << 24) >> 24 : 0
  for (let at = start + 1; at < cursor.at; at++) units = units * 256 + bytes[at]
  vector.values[row] = units
  if (Math.abs(units) >= 2 ** 52 || cursor.at - start > 32) readAgain(cursor, before, vector, row, field)
}

const [millis, micros] = [timestampReader(1000), timestampReader(1)]
const anyReader = decoded(readAny)

/** By the name of the leaf. */
const shortCuts: Record<string, CellReader> = {
  long: decoded((cursor, vector, row) => setWhole(vector, row, cursor.long())),
  int: decoded((cursor, { values }, row) => {
    values[row] = cursor.int()
  }),
  boolean: decoded((cursor, { values }, row) => {
    values[row] = cursor.boolean()
  }),
  float: decoded((cursor, { values }, row) => {
    values[row] = cursor.view.getFloat32(cursor.take(4), true)
  }),
  double: decoded((cursor, { values }, row) => {
    values[row] = cursor.view.getFloat64(cursor.take(8), true)
  }),
  enum: decoded<Values>((cursor, { values }, row, { inner: { names } }) => {
    values[row] = names[cursor.choice(names.length)]
  }),
  date: decoded((cursor, vector, row, field) => {
    const start = cursor.at
    const day = cursor.int()
    if (day >= FIRST_DAY && day <= LAST_DAY) vector.values[row] = day
    else readAgain(cursor, start, vector, row, field)
  }),
  decimal: {
    ...decoded(readDecimal),
    create({ inner }, size) {
      const vector = newVector('decimal', size) as Numbers
      vector.scales.fill(Number(inner.json.scale ?? 0))
      return vector
    },
  },
  'timestamp-millis': millis,
  'timestamp-micros': micros,
  'local-timestamp-millis': millis,
  'local-timestamp-micros': micros,
  json: jsonReader,
}

export function cellReaderOf({ inner: { leaf, kind } }: Field): CellReader {
  if (kind === 'string' && leaf?.type === 'text') return textReader
  return (leaf && shortCuts[leaf.name]) ?? anyReader
}

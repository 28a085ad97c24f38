import { ByteWriter } from '../../../../lib/data/byte-writer.js'
import { FIRST_DAY, LAST_DAY } from '../../../../lib/data/calendar.js'
import { Problem } from '../../../../lib/data/problem.js'
import { allocate } from '../../../../lib/data/scratch.js'
import { type Numbers, newVector, type Spans, setValue, setWhole, type Values } from '../../../../lib/data/vector.js'
import type { Field } from '../schema/schema.js'
import { Misfit, orMisfit } from '../schema/shape.js'
import { type Cursor, joinInScratch } from './binary.js'
import { check } from './check.js'
import { present } from './present.js'

export type Filling = Numbers | Values | Spans

type ReadCell<V> = (cursor: Cursor, vector: V, row: number, field: Field) => void

/** How one field goes into its vector. */
export interface CellReader {
  create(field: Field, size: number): Filling
  read: ReadCell<never>
  readNull: ReadCell<never>
}

const QUOTE = 0x22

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

/** Cells that had to be spelled anew. They go after the records. */
const respelled = new ByteWriter(256)

function setBounds({ bounds }: Spans, row: number, start: number, end: number): void {
  bounds[2 * row] = start - 1
  bounds[2 * row + 1] = end
}

/** Strings stay where they are, as cells of CSV. There, one with a quote in it must be quoted itself. */
const readText: ReadCell<Spans> = (cursor, spans, row, field) => {
  const start = cursor.sized()
  const { bytes, at: end } = cursor
  let at = start
  while (at < end && bytes[at] < 0x80 && bytes[at] !== QUOTE) at++
  setBounds(spans, row, start, end)
  if (at === end) return
  cursor.checkText(at, field.column)
  while (at < end && bytes[at] !== QUOTE) at++
  if (at === end) return

  const first = bytes.length + respelled.length
  respelled.reserve(2 * (end - start) + 2)
  respelled.byte(QUOTE)
  for (at = start; at < end; at++) {
    respelled.byte(bytes[at])
    if (bytes[at] === QUOTE) respelled.byte(QUOTE)
  }
  respelled.byte(QUOTE)
  setBounds(spans, row, first, bytes.length + respelled.length)
}

/** JSON stays text too, which keeps every digit of its numbers. A cell has no line ends, and no space around it. */
const readJson: ReadCell<Spans> = (cursor, spans, row, { inner, column }) => {
  const start = cursor.sized()
  cursor.checkText(start, column)
  const text = cursor.buffer.toString('utf8', start, cursor.at)
  const value = inner.leaf?.toScalar(text)
  if (value instanceof Problem) cursor.fail(value, column)
  const first = cursor.bytes.length + respelled.length
  respelled.text(text.trim().replace(/[\r\n]/g, ' '))
  setBounds(spans, row, first, cursor.bytes.length + respelled.length)
}

const noBytes = new Uint8Array(0)

const undecoded = (type: 'text' | 'json', read: ReadCell<Spans>): CellReader => ({
  create: ({ nullBranch }, size) => ({
    kind: 'spans',
    type,
    syntax: type === 'json' ? 'json' : 'csv',
    bytes: noBytes,
    bounds: allocate(Int32Array, 2 * size),
    stride: 2,
    offset: 0,
    delimiter: -1,
    nulls: nullBranch < 0 || type === 'json' ? undefined : allocate(Uint8Array, size).fill(0),
    notation: undefined,
  }),
  read,
  readNull(cursor, spans: Spans, row) {
    const first = cursor.bytes.length + respelled.length
    if (spans.nulls) spans.nulls[row] = 1
    else respelled.text('null')
    setBounds(spans, row, first, cursor.bytes.length + respelled.length)
  },
})

/** Runs `fill`, then gives the undecoded vectors their bytes. */
export function filling(cursor: Cursor, vectors: Filling[], fill: () => void): void {
  respelled.length = 0
  fill()
  const tail = respelled.bytes.subarray(0, respelled.length)
  const bytes = tail.length > 0 ? joinInScratch([cursor.bytes, tail]) : cursor.bytes
  for (const vector of vectors) if (vector.kind === 'spans') vector.bytes = bytes
}

const [millis, micros] = [timestampReader(1000), timestampReader(1)]
const anyReader = decoded(readAny)
const textReader = undecoded('text', readText)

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
  string: textReader,
  json: undecoded('json', readJson),
}

export function cellReaderOf({ inner: { leaf, kind } }: Field): CellReader {
  if (kind === 'string' && leaf?.type === 'text') return textReader
  return (leaf && shortCuts[leaf.name]) ?? anyReader
}

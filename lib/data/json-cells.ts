import { ByteWriter, joinBytes } from './byte-writer.js'
import { convert } from './convert.js'
import { MOST_DEPTH, skipValue, TOO_DEEP } from './json-scan.js'
import { type Fail, Problem } from './problem.js'
import { read } from './read.js'
import type { Rows, Spans, Vector } from './vector.js'

const tooDeep = new Problem('too_deep', `the JSON is nested more than ${MOST_DEPTH} levels deep`)

/** As `read` to json, but text is checked and not decoded, so that its numbers keep every digit. */
export function jsonCells(vector: Vector, rows: Rows, size: number, fail: Fail): Vector {
  if (vector.kind === 'choice') {
    const rowsOf = (pick: number) => rows.filter((row) => vector.picks[row] === pick)
    const options = vector.options.map((option, pick) => jsonCells(option, rowsOf(pick), size, fail))
    return { ...vector, type: 'json', options }
  }
  if (vector.type === 'text' || vector.type === 'untyped') return spansOfText(vector, rows, size, fail)
  return vector.type === 'json' ? vector : read(vector, 'json', rows, size, fail)
}

function spansOfText(vector: Vector, rows: Rows, size: number, fail: Fail): Spans {
  const { values } = read(vector, 'text', rows, size, fail)
  const out = new ByteWriter(256)
  const bounds = new Int32Array(2 * size)
  for (const row of rows) {
    const text = (values[row] ?? 'null') as string
    const start = out.length
    out.text(text.trim())
    const end = skipValue(out.bytes, out.view, start, out.length, 0)
    if (end !== out.length || end === start) {
      const problem = end === TOO_DEEP ? tooDeep : convert(text, vector.type, 'json')
      if (problem instanceof Problem) fail(row, problem)
      out.length = start
      out.text('null')
    }
    bounds[2 * row] = start - 1
    bounds[2 * row + 1] = out.length
  }
  const bytes = joinBytes([out.bytes.subarray(0, out.length)])
  const layout = { bytes, bounds, stride: 2, offset: 0, delimiter: 0, nulls: undefined, notation: undefined }
  return { kind: 'spans', type: 'json', syntax: 'json', ...layout }
}

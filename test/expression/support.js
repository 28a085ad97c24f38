import { formatValue } from '../../dist/lib/data/convert.js'
import { read } from '../../dist/lib/data/read.js'
import { withScratch } from '../../dist/lib/data/scratch.js'
import { valueAt, valuesOf } from '../../dist/lib/data/vector.js'
import { compileCondition, compileExpression, ExpressionError } from '../../dist/lib/expression/index.js'
import { csvSpans } from '../data/spans.js'

const rowsOf = (size) => Int32Array.from({ length: size }, (_, row) => row)

function sizeOf(vector) {
  return vector.kind === 'spans' ? vector.bounds.length - 1 : (vector.values ?? vector.picks).length
}

/** A CSV column whose sample showed the type `natural`. */
export const untyped = (natural, texts, notation) =>
  csvSpans(texts, { notation: { natural, mixed: false, decimal: '.', ...notation } })

/** A decoded column of a declared type. */
export function typed(type, texts) {
  return read(valuesOf('text', texts), type, rowsOf(texts.length), texts.length, (_, problem) => {
    throw new Error(problem.message)
  })
}

/** A column of JavaScript values. */
export const json = (values) => valuesOf('json', values)

/** A scope over some vectors, which lists in `sampled` the columns whose notation was asked for. */
export function scopeOf(columns, { params = {}, functions = [] } = {}) {
  const sampled = new Set()
  function column(name, place) {
    if (!Object.hasOwn(columns, name)) throw new ExpressionError(`unknown column ${name}`, place)
    function notation() {
      sampled.add(name)
      return columns[name].notation
    }
    return { name, type: columns[name].type, notation, vector: () => columns[name] }
  }
  const hasColumn = (name) => Object.hasOwn(columns, name)
  return { column, hasColumn, params: new Map(Object.entries(params)), functions, now: () => 1.7e15, sampled }
}

/** Runs compiled code as the runtime does, and puts a row's first problem in the place of its result. */
function overRows(columns, selected, compute) {
  const size = sizeOf(Object.values(columns)[0])
  const rows = selected ? Int32Array.from(selected) : rowsOf(size)
  const problems = new Map()
  const fail = (row, problem) => problems.set(row, problems.get(row) ?? problem)
  return withScratch(() => {
    const resultAt = compute({ size, rows }, fail)
    return Array.from(rows, (row) => problems.get(row) ?? resultAt(row))
  })
}

/** For each row: the expression's value as text, null, or a `Problem`. */
export function results(expression, columns, options = {}) {
  const { type, run } = compileExpression(expression, scopeOf(columns, options))
  return overRows(columns, options.rows, (batch, fail) => {
    const vector = read(run(batch, fail), type === 'json' ? 'text' : type, batch.rows, batch.size, fail)
    return (row) => (valueAt(vector, row) === null ? null : formatValue(valueAt(vector, row), vector.type))
  })
}

/** For each row: whether it meets the condition, or a `Problem`. */
export function verdicts(condition, columns, options = {}) {
  const test = compileCondition(condition, scopeOf(columns, options), options)
  return overRows(columns, options.rows, (batch, fail) => {
    const { met, unmet } = test(batch, fail)
    return (row) => (met.includes(row) === unmet.includes(row) ? 'on both sides or neither' : met.includes(row))
  })
}

/** Results in a word: T, F, ? for null, ! for a problem, and any other value as it is. */
export const brief = (outcomes) =>
  outcomes
    .map((outcome) => (outcome?.code ? '!' : ({ true: 'T', false: 'F', null: '?' }[outcome] ?? outcome)))
    .join(' ')

import { type Batch, columnOf } from '../data/batch.js'
import { formatValue, typeOfJs } from '../data/convert.js'
import { namesMatching, suggestName } from '../data/names.js'
import { batchOfObjects } from '../data/objects.js'
import type { Fail } from '../data/problem.js'
import { jsReader, read } from '../data/read.js'
import { withScratch } from '../data/scratch.js'
import { cache } from './cache.js'
import { compileCondition, compileExpression } from './compile.js'
import { ExpressionError, type Scope, type UserFunction } from './scope.js'

export interface EvaluateOptions {
  /** Values for `:name`. An array is a list for `IN`. */
  params?: Readonly<Record<string, unknown>>
  /** From `defineFunction`. */
  functions?: readonly UserFunction[]
}

/** The moment of the current call, so that NOW() is the same throughout an expression. */
let now = 0

function scopeOf(names: string[], { params = {}, functions = [] }: EvaluateOptions): Scope {
  return {
    column(wanted, place) {
      const [name, other] = namesMatching(wanted, names)
      if (name === undefined)
        throw new ExpressionError(`unknown column ${wanted}`, place, suggestName(wanted, names, 'columns'))
      if (other !== undefined) {
        throw new ExpressionError(`${wanted} could mean ${name} or ${other}`, place, 'Write it as the row does.')
      }
      return { name, type: 'json', notation: () => undefined, vector: (batch) => columnOf(batch, name) }
    },
    hasColumn: (name) => namesMatching(name, names).length > 0,
    params: new Map(Object.entries(params).map(([name, value]) => [name, { value }])),
    functions,
    now: () => now,
  }
}

const throwProblem: Fail = (_, { message, code, cause }) => {
  throw Object.assign(new Error(message, cause === undefined ? {} : { cause }), { code })
}

const functionIds = new WeakMap<UserFunction, number>()
let functionCount = 0

function idOf(own: UserFunction): number | undefined {
  if (!functionIds.has(own)) functionIds.set(own, functionCount++)
  return functionIds.get(own)
}

const fingerprint = (value: unknown): unknown =>
  Array.isArray(value) ? value.map(fingerprint) : `${typeOfJs(value)} ${formatValue(value, 'json')}`

const MOST_COMPILED = 500

/** Makes a function of one row out of a compiler for batches. */
function forOneRow<Result>(compile: (text: string, scope: Scope) => (batch: Batch) => Result) {
  const compiled = cache<(batch: Batch) => Result>(MOST_COMPILED)
  return (expression: string, row: object = {}, options: EvaluateOptions = {}): Result => {
    const { params, functions } = options
    const names = Object.keys(row)
    // Names, parameters and functions are all bound as the expression is compiled.
    const key = JSON.stringify([expression, names, params && fingerprint(Object.entries(params)), functions?.map(idOf)])
    const run = compiled(key, () => compile(expression, scopeOf(names, options)))
    now = Date.now() * 1000
    return withScratch(() => run(batchOfObjects([row], 'row')))
  }
}

/**
 * The value of an expression for one row. It throws an `ExpressionError` for a fault in the expression, and an error
 * with a `code` for one in the row.
 *
 * @example evaluate('Total * (1 - Discount)', { Total: 250, Discount: 0.1 }) // 225
 */
export const evaluate = forOneRow((text, scope) => {
  const { run } = compileExpression(text, scope)
  return (batch): unknown => jsReader(run(batch, throwProblem))(0) ?? null
})

/** As `evaluate`, but gives the value as a file would hold it, and null as `null`. */
export const evaluateAsText = forOneRow((text, scope) => {
  const { run } = compileExpression(text, scope)
  return (batch) => String(read(run(batch, throwProblem), 'text', batch.rows, 1, throwProblem).values[0] ?? null)
})

/** Whether a condition is true for one row. Unknown counts as false. */
export const matches = forOneRow((text, scope) => {
  const test = compileCondition(text, scope)
  return (batch) => test(batch, throwProblem).met.length === 1
})

import type { Batch } from '../data/batch.js'
import type { Fail } from '../data/problem.js'
import type { Type } from '../data/types.js'
import type { Rows, Vector } from '../data/vector.js'
import type { NullOrder } from './compiler/compare.js'
import { Compiler } from './compiler/compiler.js'
import { split } from './compiler/logic.js'
import { frameOf, storageOf } from './compiler/term.js'
import { ExpressionError, type Scope } from './scope.js'
import { parse } from './syntax/parse.js'

export interface CompiledExpression {
  type: Type
  /** The untyped or json columns whose cells can come out unchanged. */
  carries: string[]
  /** Computes a value for each of `batch.rows`. */
  run(batch: Batch, fail: Fail): Vector
}

/** Parts `batch.rows`. A row for which the condition is unknown is `unmet`, and one that failed may be in either. */
export type CompiledCondition = (batch: Batch, fail: Fail) => { met: Rows; unmet: Rows }

export interface ConditionOptions {
  /** Ranks null below or above every value, so that comparisons and BETWEEN are never unknown. */
  nullOrder?: NullOrder
}

export function compileExpression(text: string, scope: Scope): CompiledExpression {
  const { type, place, carries = [], run } = new Compiler(scope).term(parse(text))
  if (type === 'interval') {
    const hint = 'Take a number from it, as in EXTRACT(EPOCH FROM b - a), or use DATEDIFF.'
    throw new ExpressionError('the result is an interval, which no column can hold', place, hint)
  }
  return { type: storageOf(type), carries, run: (batch, fail) => run(frameOf(batch, fail), batch.rows) }
}

export function compileCondition(text: string, scope: Scope, { nullOrder }: ConditionOptions = {}): CompiledCondition {
  const test = new Compiler(scope, nullOrder).test(parse(text))
  return (batch, fail) => split(batch.rows, test(frameOf(batch, fail), batch.rows))
}

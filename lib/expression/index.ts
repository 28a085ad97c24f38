export { describeFunctions, type FunctionDescription } from './catalog.js'
export {
  type CompiledCondition,
  type CompiledExpression,
  type ConditionOptions,
  compileCondition,
  compileExpression,
} from './compile.js'
export type { NullOrder } from './compiler/compare.js'
export { sharingReads } from './compiler/read-once.js'
export { type EvaluateOptions, evaluate, evaluateAsText, matches } from './evaluate.js'
export { defineFunction, type FunctionDefinition, type Seen } from './functions/user.js'
export {
  type BoundColumn,
  ExpressionError,
  type Parameter,
  type Place,
  type Scope,
  type UserFunction,
} from './scope.js'
export { parse } from './syntax/parse.js'

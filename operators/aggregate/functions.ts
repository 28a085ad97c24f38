import type { Column } from '../../lib/component/schema.js'
import type { Fail } from '../../lib/data/problem.js'
import { isNumeric, type Notation, type NumericType } from '../../lib/data/types.js'
import type { AggregateCall } from '../../lib/expression/aggregates.js'
import { ExpressionError } from '../../lib/expression/scope.js'
import { failAgainstSample, orderedAs } from '../summary/natural.js'
import { unifierOf } from '../summary/united.js'
import type { Accumulator } from './accumulator.js'
import { DistinctCount, ValueCount } from './counts.js'
import type { Ledger } from './ledger.js'
import { cells, nulls, numbers, type Operand, pairs, ranked } from './operands.js'
import { type Direction, First, Last, NumberExtreme, RankedExtreme } from './picks.js'
import { ExactSum, FloatSum } from './sums.js'

/** What stands between a call's brackets. Its name is its text. */
export interface Argument extends Column {
  notation(): Notation | undefined
}

/** How one call is computed. */
export interface Recipe<Copy = unknown> {
  result: Omit<Column, 'name'>
  /** Calls with the same argument and the same reading share an operand. */
  reading: string
  operand: Operand<Copy>
  start(ledger: Ledger): Accumulator<Copy>
}

type Maker = (argument: Argument, call: AggregateCall) => Recipe

const recipe = <Copy>(made: Recipe<Copy>): Recipe => made

const count: Maker = (argument, { distinct }) =>
  distinct
    ? recipe({
        result: { type: 'int' },
        reading: 'pairs',
        operand: pairs(unifierOf(argument)),
        start: (ledger) => new DistinctCount(ledger),
      })
    : recipe({ result: { type: 'int' }, reading: 'nulls', operand: nulls, start: (ledger) => new ValueCount(ledger) })

function summedAs({ name, type, notation }: Argument, call: AggregateCall): 'decimal' | 'number' | 'float' {
  const natural = type === 'untyped' || type === 'json' ? notation()?.natural : undefined
  const actual = type === 'untyped' && natural !== 'text' ? (natural ?? type) : type
  if (actual === 'decimal' || actual === 'float') return actual
  if (actual === 'int' || actual === 'number' || actual === 'untyped' || actual === 'json') return 'number'
  const hint = actual === 'bool' ? `Write IIF(${name}, 1, 0).` : `Write CAST(${name} AS decimal) if it holds numbers.`
  throw new ExpressionError(`${call.name} takes numbers, and ${name} is of type ${actual}`, call.place, hint)
}

const sum: Maker = (argument, call) => {
  const type = summedAs(argument, call)
  const operand = numbers(type, (fail) => (row, problem) => fail(row, problem.in(argument.name)))
  const start = (ledger: Ledger) => (type === 'float' ? new FloatSum(ledger) : new ExactSum(ledger, type))
  return recipe({ result: { type }, reading: type, operand, start })
}

/** The column of a call that gives one of its argument's cells. */
const carried = ({ type, origins, formerType, unites }: Argument) => ({ type, origins, formerType, unites })

const extreme =
  (direction: Direction): Maker =>
  (argument) => {
    const { name, type, notation } = argument
    const untypedAs = orderedAs(notation(), argument)
    const failIn = (fail: Fail) => failAgainstSample(name, fail)
    const numeric: NumericType | undefined = isNumeric(type) ? type : type === 'untyped' ? untypedAs : undefined
    if (numeric) {
      const start = (ledger: Ledger) => new NumberExtreme(ledger, numeric, direction)
      return recipe({ result: { type: numeric }, reading: numeric, operand: numbers(numeric, failIn), start })
    }
    const operand = ranked({ untypedAs, mixed: type === 'json' }, unifierOf(argument), failIn)
    const start = () => new RankedExtreme(type, direction)
    return recipe({ result: carried(argument), reading: 'ranked', operand, start })
  }

const pick =
  (Picker: typeof First | typeof Last): Maker =>
  (argument) =>
    recipe({ result: carried(argument), reading: 'cells', operand: cells, start: () => new Picker(argument.type) })

export const recipes: Record<AggregateCall['name'], Maker> = {
  COUNT: count,
  SUM: sum,
  AVG: sum,
  MIN: extreme(-1),
  MAX: extreme(1),
  FIRST: pick(First),
  LAST: pick(Last),
}

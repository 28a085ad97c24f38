import { type Decimal, formatDecimal } from '../../data/decimal.js'
import { isNumeric, isScaled, type NumericType } from '../../data/types.js'
import { type Numbers, type Rows, valueAt } from '../../data/vector.js'
import { trimZeros } from '../functions/exact.js'
import { FALSE, UNKNOWN } from '../kernels/outcomes.js'
import { textSet } from '../kernels/text-set.js'
import { byKind } from './by-kind.js'
import { compare, decodeBeside, matchText, questionOf } from './compare.js'
import { newTruths, some } from './logic.js'
import { comparedAs, dependsOnCells, mayHoldValues, type Settled } from './reading.js'
import { shared, type Term, type Test } from './term.js'

const equality = questionOf('=')

/** `operand IN (items)`: the constants are looked up in a set for each type, and then the rest compared in turn. */
export function membership(operand: Term, items: Term[]): Test {
  if (items.length === 0) return ({ size }) => newTruths(size).fill(FALSE)
  const subject = shared(operand)
  const sets = new Map<Settled, Term[]>()
  const forCells: Term[] = []
  const others: Term[] = []
  for (const item of items) {
    if (!item.constant || item.constant.value === null || item.type === 'json') others.push(item)
    else if (dependsOnCells(subject, item)) forCells.push(item)
    else if (mayHoldValues(subject, item, false)) others.push(item)
    else {
      const type = comparedAs(subject, item, false)
      if (!sets.has(type)) sets.set(type, [])
      sets.get(type)?.push(item)
    }
  }
  return some([
    ...(forCells.length > 0 ? [byKind([subject], ([cell]) => membership(cell, forCells))] : []),
    ...Array.from(sets, ([type, members]) => lookUp(subject, members, type)),
    ...others.map((item) => compare(subject, item, equality)),
  ])
}

function lookUp(subject: Term, members: Term[], type: Settled): Test {
  const values = members.map((member) => decodeBeside(member, subject, type).constant?.value)
  if (type === 'text') return matchText(subject, textSet(values as string[]), equality)
  if (type === 'interval' || !isNumeric(type)) return some(members.map((member) => compare(subject, member, equality)))
  const keys = new Set(values.map((value) => keyOf(value, type)))
  const { run } = decodeBeside(subject, members[0], type)
  return (frame, rows) => findKeys(run(frame, rows) as Numbers, keys, rows, newTruths(frame.size))
}

function findKeys(vector: Numbers, keys: Set<unknown>, rows: Rows, truths: Uint8Array): Uint8Array {
  const { type, nulls, values, scales } = vector
  const scaled = isScaled(type)
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    const isOwnKey = type !== 'bool' && !Number.isNaN(values[row]) && (!scaled || scales[row] === 0)
    if (nulls[row]) truths[row] = UNKNOWN
    else truths[row] = +keys.has(isOwnKey ? values[row] : keyOf(valueAt(vector, row), type))
  }
  return truths
}

/** What equal values share, and a `Set` can hold. */
function keyOf(value: unknown, type: NumericType): unknown {
  if (!isScaled(type)) return value
  const trimmed = trimZeros(value as Decimal, 0)
  return trimmed.scale === 0 ? trimmed.units : formatDecimal(trimmed)
}

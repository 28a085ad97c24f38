import { Cell } from '../../data/cell.js'
import { convert } from '../../data/convert.js'
import { type Fail, Problem } from '../../data/problem.js'
import { branchesOf } from '../../data/rows.js'
import { isNumeric, type Notation, type Type } from '../../data/types.js'
import type { Numbers, Rows, Values, Vector } from '../../data/vector.js'
import { parseInterval } from '../functions/interval.js'
import { ExpressionError, type Place } from '../scope.js'
import { readOnce } from './read-once.js'
import { constant, type Frame, shared, storageOf, type Term } from './term.js'

/** A term whose vectors are decoded. */
export interface Decoded extends Term {
  run(frame: Frame, rows: Rows): Numbers | Values
}

/** Gives what `compute` does, or the `Problem` that it throws. */
export function attempt<Value>(compute: () => Value): Value | Problem {
  try {
    return compute()
  } catch (thrown) {
    if (thrown instanceof Problem) return thrown
    throw thrown
  }
}

/** A problem with a constant is the same for every row, so it is a fault of the expression. */
export function orRefuse<Value>(compute: () => Value | Problem, place: Place): Value {
  const value = attempt(compute)
  if (value instanceof Problem) throw new ExpressionError(value.message, place)
  return value
}

/** A constant's value as a type, or a `Problem`. A literal may also be spelled as the column beside it is. */
export function constantAs(term: Term, type: Type | 'interval', beside?: Notation): unknown {
  const value = term.constant?.value ?? null
  if (value === null || term.type === type) return value
  if (type === 'interval') return attempt(() => parseInterval(String(value)))
  const converted = convert(value, storageOf(term.type), type)
  return converted instanceof Problem && beside ? convert(value, storageOf(term.type), type, beside) : converted
}

export function decodeConstant(term: Term, type: Type | 'interval', beside?: Notation): Decoded {
  const value = orRefuse(() => constantAs(term, type, beside), term.place)
  return constant(type, value, term.place) as Decoded
}

export const readsAs = (term: Term, type: Type | 'interval', beside?: Notation): boolean =>
  !(constantAs(term, type, beside) instanceof Problem)

/** Reports problems with a term's cells under the name of its column. */
export function failIn({ column }: Term, fail: Fail, advice?: string): Fail {
  return (row, problem) => {
    const lacksAdvice = advice && !problem.message.includes('; ')
    const advised = lacksAdvice ? new Problem(problem.code, `${problem.message}; ${advice}`) : problem
    fail(row, column ? advised.in(column) : advised)
  }
}

/** The term read as a type. A cell that is not of that type fails its row, with `advice` if there is any. */
export function decode(term: Term, type: Type | 'interval', advice?: string): Decoded {
  if (term.constant) return decodeConstant(term, type)
  if (type === 'interval') return term as Decoded
  if (isNumeric(type) && type !== 'bool') term.notation?.()
  const decoded: Decoded = {
    type,
    place: term.place,
    column: term.column,
    run: (frame, rows) => readOnce(term.run(frame, rows), type, rows, frame.size, failIn(term, frame.fail, advice)),
  }
  if (!term.decodings) return decoded
  if (!term.decodings.has(type)) term.decodings.set(type, shared(decoded))
  return term.decodings.get(type) as Decoded
}

/** Sets `marks[row]` to 1 where a cell is null or an untyped blank, and else to 0. It decodes nothing. */
export function markNulls(vector: Vector, rows: Rows, marks: Uint8Array): Uint8Array {
  const blankIsNull = vector.type === 'untyped'
  if (vector.kind === 'choice') {
    for (const branch of branchesOf(vector, rows)) markNulls(branch.vector, branch.rows, marks)
  } else if (vector.kind === 'numbers') {
    for (let i = 0; i < rows.length; i++) marks[rows[i]] = vector.nulls[rows[i]]
  } else if (vector.kind === 'values') {
    for (let i = 0; i < rows.length; i++) {
      const value = vector.values[rows[i]] ?? null
      marks[rows[i]] = +(value === null || (blankIsNull && value === ''))
    }
  } else {
    const cell = new Cell(vector)
    for (let i = 0; i < rows.length; i++) {
      marks[rows[i]] = +(!cell.seek(rows[i]) || (blankIsNull && cell.start === cell.end))
    }
  }
  return marks
}

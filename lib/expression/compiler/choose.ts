// CASE and the functions that, like it, give one of their operands.

import { allocate } from '../../data/scratch.js'
import type { Branch } from '../../data/text-cells.js'
import { plainNotation, type Type } from '../../data/types.js'
import { newVector, type Rows, repeated, type Values, type Vector } from '../../data/vector.js'
import { FALSE, TRUE } from '../kernels/outcomes.js'
import type { Place } from '../scope.js'
import { joinBranches } from './branches.js'
import { compare, decodeBeside, type Question, questionOf } from './compare.js'
import { decode, readsAs } from './decode.js'
import { isNull, not, split } from './logic.js'
import { isTyped, jointNotation, notationOf, type Settled, typeBeside, typeWithLiteral } from './reading.js'
import {
  constant,
  type Frame,
  isLoose,
  type Run,
  shared,
  storageOf,
  type Term,
  type TermType,
  type Test,
} from './term.js'

/** Loose terms taken as one, for the purpose of deciding how they are read. */
function together(terms: Term[]): Term {
  const notation = () => terms.map(notationOf).reduce(jointNotation)
  const type = terms.some((term) => term.type === 'json') ? 'json' : 'untyped'
  const column = terms.every((term) => term.column)
    ? [...new Set(terms.map((term) => term.column))].join(' or ')
    : undefined
  return { type, place: terms[0].place, run: terms[0].run, notation, column }
}

/** Untyped columns stay untyped beside a literal only if it is of their kind, as '9999-12-31' is beside dates. */
function fitsAmong(columns: Term, literal: Term): boolean {
  if (typeWithLiteral(columns, literal, true) === 'text') return false
  const notation = notationOf(columns)
  return readsAs(literal, notation.natural, notation)
}

function typeOfAll(results: Term[], columns: Term | undefined): TermType {
  const typed = results.find(isTyped)
  if (typed) return results.reduce((type, other) => typeBeside({ ...typed, type }, other, 'mix'), typed.type)
  const literals = results.filter((result) => result.type === 'literal')
  if (!columns) return literals.length > 0 ? 'text' : 'null'
  return columns.type === 'json' || literals.every((literal) => fitsAmong(columns, literal)) ? columns.type : 'text'
}

/** A result as one more cell of loose columns. */
function asCell(result: Term, columns: Term): Term {
  if (result.type === 'null') return constant(columns.type, null, result.place)
  if (result.type !== 'literal' || columns.type === 'json') return result
  const { natural } = notationOf(columns)
  const notation = { ...(readsAs(result, natural) ? plainNotation : notationOf(columns)), natural }
  const text = result.constant?.value
  return { ...result, run: ({ size }) => ({ ...(repeated('untyped', text, size) as Values), notation }) }
}

/** Calls `take` for each branch that some of `rows` go down, with those rows. */
function eachBranch(tests: Test[], frame: Frame, rows: Rows, take: (branch: number, rows: Rows) => void): void {
  let open = rows
  for (let branch = 0; branch < tests.length && open.length > 0; branch++) {
    const { met, unmet } = split(open, tests[branch](frame, open))
    if (met.length > 0) take(branch, met)
    open = unmet
  }
  if (open.length > 0) take(tests.length, open)
}

/** Leaves each cell where it is, so that it keeps its spelling. */
function picking(tests: Test[], cells: Term[], type: Type): Run {
  return (frame, rows) => {
    const picks = allocate(Uint16Array, frame.size).fill(0)
    const options: Vector[] = []
    eachBranch(tests, frame, rows, (branch, own) => {
      const pick = options.push(cells[branch].run(frame, own)) - 1
      for (let i = 0; i < own.length; i++) picks[own[i]] = pick
    })
    return options.length > 1 ? { kind: 'choice', type, picks, options } : (options[0] ?? newVector(type, frame.size))
  }
}

function copying(tests: Test[], values: Term[], type: Type): Run {
  return (frame, rows) => {
    const branches: Branch[] = []
    eachBranch(tests, frame, rows, (branch, own) =>
      branches.push({ vector: values[branch].run(frame, own), rows: own }),
    )
    return joinBranches(branches, type, frame)
  }
}

const settled = (type: TermType): Settled => (type === 'interval' ? type : storageOf(type))

/** Each row takes the result of the first test that is true for it, or else the one result after those. */
export function choose(tests: Test[], results: Term[], place: Place): Term {
  const loose = results.filter(isLoose)
  const columns = loose.length > 0 ? together(loose) : undefined
  const type = typeOfAll(results, columns)
  if (columns?.type === type) {
    const cells = results.map((result) => asCell(result, columns))
    const carries = [...new Set(loose.flatMap((term) => term.carries ?? []))]
    return { ...columns, place, carries, run: picking(tests, cells, storageOf(type)) }
  }
  const values = results.map((result) => {
    if (columns && result.constant) return decodeBeside(result, columns, settled(type))
    return type === 'text' && !result.constant ? result : decode(result, settled(type))
  })
  return { type, place, run: copying(tests, values, storageOf(type)) }
}

export function coalesce(operands: Term[], place: Place): Term {
  const results = operands.map(shared)
  const tests = results.slice(0, -1).map((result) => not(isNull(result)))
  return choose(tests, results, place)
}

export function nullIf(operand: Term, unwanted: Term, place: Place): Term {
  const subject = shared(operand)
  return choose([compare(subject, unwanted, questionOf('='))], [constant('null', null, place), subject], place)
}

/** Whether the left of two operands wins. Null loses to any value. */
const wins = (less: number, greater: number): Question => ({
  outcomes: Uint8Array.of(less, TRUE, greater, FALSE, TRUE, TRUE),
  ordered: true,
  blankIsNull: true,
})

/** GREATEST or LEAST, as a knockout among the operands. */
export function extreme(which: 'greatest' | 'least', operands: Term[], place: Place): Term {
  const question = which === 'greatest' ? wins(FALSE, TRUE) : wins(TRUE, FALSE)
  function winnerOf(players: Term[]): Term {
    if (players.length === 1) return players[0]
    const half = players.length >> 1
    const pair = [players.slice(0, half), players.slice(half)].map((side) => shared(winnerOf(side)))
    return choose([compare(pair[0], pair[1], question)], pair, place)
  }
  // One typed operand settles the type for all, or two others might meet first and be compared as text.
  if (!operands.some(isTyped)) return winnerOf(operands)
  const type = typeOfAll(operands, undefined)
  return winnerOf(operands.map((operand) => decode(operand, settled(type))))
}

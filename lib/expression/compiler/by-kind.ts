import { Cell } from '../../data/cell.js'
import { typeOfJs } from '../../data/convert.js'
import { Problem } from '../../data/problem.js'
import { read } from '../../data/read.js'
import { branchesOf, rowsMarked } from '../../data/rows.js'
import { allocate } from '../../data/scratch.js'
import type { Notation, Type } from '../../data/types.js'
import type { Rows, Spans, Values, Vector } from '../../data/vector.js'
import { cache } from '../cache.js'
import { UNKNOWN } from '../kernels/outcomes.js'
import { ExpressionError } from '../scope.js'
import { newTruths } from './logic.js'
import { type Frame, frameOf, standIn, type Term, type Test } from './term.js'

/** Some rows of a json vector whose cells are all of one kind. */
interface Part {
  vector: Vector
  rows: Rows
  type?: Type
  notation?: Notation
}

/** What a cell counts as. A string is like untyped text, and an object or an array is its JSON text. */
const kinds: Type[] = ['untyped', 'number', 'bool', 'text', 'float', 'timestamp', 'bytes']
const [STRING, NUMBER, BOOL, NESTED] = [0, 1, 2, 3]
const MOST_COMBINATIONS = 256

function kindOfValue(value: unknown): number {
  if (typeof value === 'string' || value === null || value === undefined) return STRING
  const type = typeOfJs(value)
  return type === 'json' ? NESTED : kinds.indexOf(type)
}

function kindOfCell(cell: Cell, row: number): number {
  if (!cell.seek(row) || cell.quoted) return STRING
  const first = String.fromCharCode(cell.bytes[cell.start])
  if (first === '{' || first === '[') return NESTED
  return first === 't' || first === 'f' ? BOOL : NUMBER
}

/** Marks each row with the kind of its cell, and gives a bit for each kind that was seen. */
function markKinds(cells: Cell | unknown[], rows: Rows, marks: Uint8Array): number {
  let seen = 0
  for (let i = 0; i < rows.length; i++) {
    const kind = Array.isArray(cells) ? kindOfValue(cells[rows[i]]) : kindOfCell(cells, rows[i])
    marks[rows[i]] = kind
    seen |= 1 << kind
  }
  return seen
}

function partsByKind(vector: Spans | Values, rows: Rows, { size, fail }: Frame): Part[] {
  const marks = allocate(Uint8Array, size)
  const seen = markKinds(vector.kind === 'spans' ? new Cell(vector) : vector.values, rows, marks)
  return kinds.flatMap((type, kind) => {
    if ((seen & (1 << kind)) === 0) return []
    const own = seen === 1 << kind ? rows : rowsMarked(rows, marks, kind)
    // Parsing nested values sets the spacing of their source aside.
    return { vector: kind === NESTED ? read(vector, 'json', own, size, fail) : vector, rows: own, type }
  })
}

function partsOf(vector: Vector, rows: Rows, frame: Frame): Part[] {
  if (vector.kind === 'choice')
    return branchesOf(vector, rows).flatMap((part) => partsOf(part.vector, part.rows, frame))
  // A date may meet a string that has a time of day.
  if (vector.kind === 'numbers') return [{ vector, rows, type: vector.type === 'date' ? 'timestamp' : vector.type }]
  if (vector.type === 'json') return partsByKind(vector, rows, frame)
  return [{ vector, rows, type: vector.type === 'text' ? 'untyped' : vector.type, notation: vector.notation }]
}

function copyTruths(from: Uint8Array, rows: Rows, into: Uint8Array): void {
  for (let i = 0; i < rows.length; i++) into[rows[i]] = from[rows[i]]
}

function failingAll(problem: Problem): Test {
  return ({ size, fail }, rows) => {
    for (const row of rows) fail(row, problem)
    return newTruths(size).fill(UNKNOWN)
  }
}

/**
 * A test of json terms that goes by what each cell holds. The rows are parted by the kinds of their cells, and each
 * combination gets the test that `build` makes for terms of those types, so the usual rules and kernels apply.
 */
export function byKind(terms: Term[], build: (terms: Term[]) => Test): Test {
  const settled = terms.map((term) => term.notation?.())
  const tests = cache<Test>(MOST_COMBINATIONS)

  function testFor(parts: Part[]): Test {
    const standIns = parts.map(({ type, notation }, index): Term => {
      const term = terms[index]
      if (!type) return standIn({ ...term, notation: () => settled[index] }, index)
      // A json constant is no scalar of its cell's type, so it is read from its vector like any other cell.
      return standIn({ ...term, type, notation: () => notation, varies: true, constant: undefined }, index)
    })
    try {
      return build(standIns)
    } catch (error) {
      if (error instanceof ExpressionError) return failingAll(new Problem('wrong_type', error.message))
      throw error
    }
  }

  return (frame, rows) => {
    const vectors = terms.map((term) => term.run(frame, rows))
    const truths = newTruths(frame.size)
    function visit(parts: Part[], own: Rows): void {
      const vector = vectors[parts.length]
      if (vector) {
        const next = terms[parts.length].type === 'json' ? partsOf(vector, own, frame) : [{ vector, rows: own }]
        for (const part of next) visit([...parts, part], part.rows)
        return
      }
      const key = parts.map(({ type, notation }) => `${type}${JSON.stringify(notation)}`).join()
      const held = parts.map((part) => part.vector)
      const found = tests(key, () => testFor(parts))(frameOf(frame.batch, frame.fail, held), own)
      copyTruths(found, own, truths)
    }
    visit([], rows)
    return truths
  }
}

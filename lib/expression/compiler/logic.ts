import { rowsNotMarked } from '../../data/rows.js'
import { allocate } from '../../data/scratch.js'
import { type Numbers, newNumbers, type Rows } from '../../data/vector.js'
import { FALSE, TRUE, UNKNOWN } from '../kernels/outcomes.js'
import { ExpressionError, type Place } from '../scope.js'
import { decode, markNulls } from './decode.js'
import { isLoose, nounOf, type Term, type Test } from './term.js'

export const newTruths = (size: number): Uint8Array => allocate(Uint8Array, size)

export function condition(test: Test, place: Place): Term {
  return {
    type: 'bool',
    place,
    test,
    run(frame, rows) {
      const truths = test(frame, rows)
      const result = newNumbers('bool', frame.size)
      for (let i = 0; i < rows.length; i++) {
        result.values[rows[i]] = +(truths[rows[i]] === TRUE)
        result.nulls[rows[i]] = +(truths[rows[i]] === UNKNOWN)
      }
      return result
    },
  }
}

/** A term used as a condition. */
export function testOf(term: Term): Test {
  if (term.test) return term.test
  if (!isLoose(term) && !['bool', 'null', 'literal'].includes(term.type)) {
    const hint = 'Compare it with something, as in total > 0.'
    throw new ExpressionError(`expected a condition, but this is ${nounOf(term)}`, term.place, hint)
  }
  const { run } = decode(term, 'bool')
  return (frame, rows) => {
    const { values, nulls } = run(frame, rows) as Numbers
    const truths = newTruths(frame.size)
    for (let i = 0; i < rows.length; i++) truths[rows[i]] = nulls[rows[i]] ? UNKNOWN : values[rows[i]]
    return truths
  }
}

/** Gives how many are met. Storing each row on both sides and counting it on one avoids a branch. */
function part(rows: Rows, truths: Uint8Array, met: Rows, unmet: Rows): number {
  let count = 0
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    met[count] = row
    unmet[(i - count) | 0] = row
    count = (count + (((truths[row] ^ TRUE) - 1) >>> 31)) | 0
  }
  return count
}

/** Parts rows into those that are true and the others. */
export function split(rows: Rows, truths: Uint8Array): { met: Rows; unmet: Rows } {
  const [met, unmet] = [allocate(Int32Array, rows.length), allocate(Int32Array, rows.length)]
  const count = part(rows, truths, met, unmet)
  return { met: met.subarray(0, count), unmet: unmet.subarray(0, rows.length - count) }
}

/** Replaces each of FALSE, TRUE and UNKNOWN by its entry in `table`. */
function recoded(test: Test, table: Uint8Array): Test {
  return (frame, rows) => {
    const truths = test(frame, rows)
    for (let i = 0; i < rows.length; i++) truths[rows[i]] = table[truths[rows[i]]]
    return truths
  }
}

export const not = (test: Test): Test => recoded(test, Uint8Array.of(TRUE, FALSE, UNKNOWN))

export const hasTruth = (test: Test, truth: number): Test =>
  recoded(test, Uint8Array.of(+(truth === FALSE), +(truth === TRUE), +(truth === UNKNOWN)))

export const isNull =
  (term: Term): Test =>
  (frame, rows) =>
    markNulls(term.run(frame, rows), rows, newTruths(frame.size))

// The truth tables of SQL, at `3 * a + b`.
const andTable = Uint8Array.of(FALSE, FALSE, FALSE, FALSE, TRUE, UNKNOWN, FALSE, UNKNOWN, UNKNOWN)
const orTable = Uint8Array.of(FALSE, TRUE, UNKNOWN, TRUE, TRUE, TRUE, UNKNOWN, TRUE, UNKNOWN)

/** Each test sees only the rows that those before it left open, so its cells are judged only there. */
function connect([first, ...others]: Test[], table: Uint8Array, decisive: number): Test {
  return (frame, rows) => {
    const truths = first(frame, rows)
    let open = rows
    for (const test of others) {
      open = rowsNotMarked(open, truths, decisive)
      if (open.length === 0) break
      merge(truths, test(frame, open), open, table)
    }
    return truths
  }
}

function merge(truths: Uint8Array, more: Uint8Array, rows: Rows, table: Uint8Array): void {
  for (let i = 0; i < rows.length; i++) truths[rows[i]] = table[3 * truths[rows[i]] + more[rows[i]]]
}

export const all = (tests: Test[]): Test => connect(tests, andTable, FALSE)

export const some = (tests: Test[]): Test => connect(tests, orTable, TRUE)

// A union leaves each row the type that it came with. To be compared, rows must be read as one type.

import { Fault } from '../../lib/component/errors.js'
import type { Input } from '../../lib/component/operator.js'
import type { Column } from '../../lib/component/schema.js'
import type { Batch } from '../../lib/data/batch.js'
import { type Fail, Problem } from '../../lib/data/problem.js'
import { read } from '../../lib/data/read.js'
import { rowsMarked } from '../../lib/data/rows.js'
import type { Type } from '../../lib/data/types.js'
import type { Rows, Vector } from '../../lib/data/vector.js'
import { columnOrField } from './columns.js'

type United = Pick<Column, 'name' | 'formerType' | 'unites'> & { notation(): unknown }

/** Types that can be compared, after the one that holds them all. */
const families: Type[][] = [
  ['decimal', 'number', 'int', 'float'],
  ['timestamp', 'date'],
]

const ADVICE = 'another input of the union has that type, so CAST the column to text if it may hold anything'

const familyOf = (type: Type) => families.find((family) => family.includes(type))?.[0] ?? type

/** The type that a united column is compared as, if any of its inputs has one. User code may have changed them all. */
function commonTypeOf({ name, formerType, unites = [] }: United): Type | undefined {
  const types = formerType ? [] : unites.map(({ type }) => type).filter((type) => type !== 'json' && type !== 'untyped')
  const clash = types.find((type) => familyOf(type) !== familyOf(types[0]))
  if (!clash) return types[0] && familyOf(types[0])
  throw new Fault(`${name} is ${types[0]} in one input of a union and ${clash} in another, which cannot be compared`, {
    hint: `Give it one type, in the sources' columns or with a derive such as CAST(${name} AS text).`,
  })
}

/** Gives a column's cells as they are to be compared. One that is not of the type beside it fails its row. */
export type Unify = (vector: Vector, batch: Batch, fail: Fail) => Vector

export function unifierOf(column: United): Unify {
  const type = commonTypeOf(column)
  if (!type) return (vector) => vector
  if (type !== 'text') column.notation()
  return (vector, { rows, size }, fail) =>
    readAs(type, vector, rows, size, (row, { code, message }) =>
      fail(row, new Problem(code, `${message}; ${ADVICE}`).in(column.name)),
    )
}

function readAs(type: Type, vector: Vector, rows: Rows, size: number, fail: Fail): Vector {
  if (vector.kind === 'choice') {
    const rowsOf = (pick: number) => rowsMarked(rows, vector.picks, pick)
    return { ...vector, options: vector.options.map((option, pick) => readAs(type, option, rowsOf(pick), size, fail)) }
  }
  // Exact numbers and floats already compare with each other, and a blank must not become an empty text.
  const isReady = type === 'text' ? vector.type === 'untyped' : type === 'decimal' && familyOf(vector.type) === type
  return isReady ? vector : read(vector, type, rows, size, fail)
}

/** A column or a nested field whose cells are compared with each other. */
export function comparedColumn(input: Input, entry: string) {
  const bound = columnOrField(input, entry)
  const { unites } = input.schema.columns.find(({ name }) => name === bound.name) ?? {}
  const unify = unifierOf({ ...bound, unites })
  const compared = (batch: Batch, fail: Fail) => unify(bound.vector(batch), batch, fail)
  return { ...bound, unites, unify, compared }
}

import { Seen } from '../../lib/data/evidence.js'
import { judge } from '../../lib/data/judge.js'
import { encodeKeys, type Keys, packKeys } from '../../lib/data/key.js'
import { KeyTable } from '../../lib/data/key-table.js'
import { allRows, rowsMarked } from '../../lib/data/rows.js'
import { allocate } from '../../lib/data/scratch.js'
import type { Type } from '../../lib/data/types.js'
import type { Rows, Vector } from '../../lib/data/vector.js'
import { noReadings, type Readings } from './readings.js'
import { type Texts, textsOf } from './texts.js'
import { ValueReader } from './value-reader.js'

/** What one column of one batch has shown. */
export interface ColumnDigest {
  /** Its different values in first-seen order, and how often each occurs. */
  values: Keys
  counts: Float64Array
  texts: Texts
  readings: Readings
  /** For a `json` column, the bits of `Seen` for the kinds of value that it has. */
  kinds: number
}

/** Fills in the first row of each id, and how many rows have it. */
function tally(ids: Int32Array, rows: Rows, firsts: Int32Array, counts: Float64Array): void {
  for (let i = 0; i < rows.length; i++) {
    const id = ids[rows[i]]
    if (counts[id]++ === 0) firsts[id] = rows[i]
  }
}

function kindsOf(vector: Vector, rows: Rows): number {
  const { typed, untyped } = judge(vector, rows)
  // Untyped text may be read as anything, so it must not make a column one of strings alone.
  return typed.kinds | (untyped.kinds === 0 ? 0 : Seen.int)
}

/** Gives nothing if every cell is null. Each different value is looked at once, which is all that most columns need. */
export function digestColumn(vector: Vector, type: Type, all: Rows, size: number): ColumnDigest | undefined {
  const keys = encodeKeys([vector], all, size)
  const rows = rowsMarked(all, keys.nulls, 0)
  if (rows.length === 0) return undefined
  const table = new KeyTable()
  const ids = table.add(keys, rows)
  const [firsts, counts] = [allocate(Int32Array, table.size), new Float64Array(table.size)]
  tally(ids, rows, firsts, counts)

  const values = packKeys(keys, firsts)
  const isText = type === 'text' || type === 'bytes'
  const readings = isText ? noReadings() : new ValueReader(values, counts).read(allRows(table.size))
  return {
    values,
    counts,
    texts: textsOf(values, counts),
    readings,
    kinds: type === 'json' ? kindsOf(vector, rows) : 0,
  }
}

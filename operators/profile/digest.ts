import { Seen } from '../../lib/data/judge/evidence.js'
import { judge } from '../../lib/data/judge/judge.js'
import { encodeKeys, type Keys } from '../../lib/data/keys/key.js'
import { type Repeats, repeatsIn } from '../../lib/data/repeats.js'
import { allRows, rowsMarked } from '../../lib/data/rows.js'
import type { Type } from '../../lib/data/types.js'
import type { Rows, Vector } from '../../lib/data/vector.js'
import { lastingArray, lastingCopy, lastingKeys } from '../summary/lasting.js'
import { noReadings, type Readings } from './readings.js'
import { type Texts, textsOf } from './texts.js'
import { ValueReader } from './value-reader.js'

/** What one column of one batch has shown. */
export interface ColumnDigest {
  /** Its values in first-seen order, and how many rows each stands for. */
  values: Keys
  counts: Int32Array
  texts: Texts
  readings: Readings
  /** For a `json` column, the bits of `Seen` for the kinds of value that it has. */
  kinds: number
}

/** The counts of the values that are not null. */
const countsOf = ({ firsts, counts }: Repeats, { nulls }: Keys, values: number) =>
  values === firsts.length ? lastingCopy(counts) : counts.filter((_, id) => nulls[firsts[id]] === 0)

function kindsOf(vector: Vector, rows: Rows): number {
  const { typed, untyped } = judge(vector, rows)
  // Untyped text may be read as anything, so it must not make a column one of strings alone.
  return typed.kinds | (untyped.kinds === 0 ? 0 : Seen.int)
}

/** Gives nothing if every cell is null. In a column of few values, each is looked at only once. */
export function digestColumn(vector: Vector, type: Type, all: Rows, size: number): ColumnDigest | undefined {
  const repeats = repeatsIn([vector], all, size)
  const listed = repeats?.firsts ?? all
  const keys = encodeKeys([vector], listed, size)
  const rows = repeats || keys.nulls.includes(1) ? rowsMarked(listed, keys.nulls, 0) : listed
  if (rows.length === 0) return undefined
  const counts = repeats ? countsOf(repeats, keys, rows.length) : lastingArray(Int32Array, rows.length).fill(1)
  const values = lastingKeys(keys, rows)
  const isText = type === 'text' || type === 'bytes'
  const readings = isText ? noReadings() : new ValueReader(values, counts).read(allRows(counts.length))
  return {
    values,
    counts,
    texts: textsOf(values, counts),
    readings,
    kinds: type === 'json' ? kindsOf(vector, rows) : 0,
  }
}

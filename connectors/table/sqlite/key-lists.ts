import { scalarOfJs, typeOfJs } from '../../../lib/data/convert.js'
import { encodeKeys } from '../../../lib/data/keys/key.js'
import { KeyTable } from '../../../lib/data/keys/key-table.js'
import { type Numbers, type Rows, type Values, valueAt, wholeAt } from '../../../lib/data/vector.js'
import type { SoughtKeys } from '../connection.js'
import type { Bindable } from './file.js'
import { bindable } from './values.js'

const KEYS_A_CALL = 2048

function keyReader(cells: Numbers | Values): (row: number) => Bindable {
  // A whole float equals its integer, and is quicker to bind than a bigint.
  if (cells.type === 'int') return (row) => wholeAt(cells, row)
  return (row) => {
    const value = valueAt(cells, row)
    return bindable(
      cells.type === 'json' ? { type: typeOfJs(value), value: scalarOfJs(value) } : { type: cells.type, value },
    )
  }
}

const ascend = ({ values }: Numbers, rows: Rows) => rows.every((row, i) => i === 0 || values[row] > values[rows[i - 1]])

function distinctRows(vectors: (Numbers | Values)[], rows: Rows, size: number): Rows {
  if (vectors[0].type === 'int' && ascend(vectors[0], rows)) return rows
  const ids = new KeyTable().add(encodeKeys(vectors, rows, size), rows)
  let next = 0
  return rows.filter((row) => ids[row] === next && ++next > 0)
}

/** Cuts keys into lists for `IN`, each with the values of its placeholders. No key is in two of them. */
export function* keyLists(keys: SoughtKeys): Generator<{ list: string; values: Bindable[] }> {
  const parts = keys.parts.map(({ cells }) => cells)
  const rows = distinctRows(parts, keys.rows, keys.size)
  const readers = parts.map(keyReader)
  const most = 2 ** Math.floor(Math.log2(KEYS_A_CALL / parts.length))
  for (let from = 0; from < rows.length; from += most) {
    // Repeating a key up to a power of two keeps the statements few.
    const count = Math.min(most, 2 ** Math.ceil(Math.log2(rows.length - from)))
    const values: Bindable[] = []
    for (let i = from; i < from + count; i++) for (const keyAt of readers) values.push(keyAt(rows[i] ?? rows[from]))
    const repeated = (item: string) => item + `,${item}`.repeat(count - 1)
    const list = parts.length === 1 ? repeated('?') : `SELECT * FROM (VALUES ${repeated(`(${parts.map(() => '?')})`)})`
    yield { list, values }
  }
}

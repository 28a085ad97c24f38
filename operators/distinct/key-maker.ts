import type { Input } from '../../lib/component/operator.js'
import { namesOf } from '../../lib/component/schema.js'
import type { Batch } from '../../lib/data/batch.js'
import { ByteWriter, joinBytes, viewOf } from '../../lib/data/byte-writer.js'
import { encodeKeys, type Keys, keyBytesOf, newKeys, withWords } from '../../lib/data/keys/key.js'
import type { Fail } from '../../lib/data/problem.js'
import { isEveryColumn } from '../summary/columns.js'
import { comparedColumn, type Unify } from '../summary/united.js'

export type MakeKeys = (batch: Batch, fail: Fail) => Keys

export function keyMakerOf(names: readonly string[], input: Input): MakeKeys {
  const { columns, openAt } = input.schema
  if (isEveryColumn(names) && openAt) {
    const united = columns.filter(({ unites, presumed }) => unites && !presumed)
    return recordKeys(new Map(united.map(({ name }) => [name, comparedColumn(input, name).unify])))
  }
  const listed = isEveryColumn(names) ? namesOf(input.schema) : names
  const bound = listed.map((name) => comparedColumn(input, name))
  return (batch, fail) => {
    const vectors = bound.map((column) => column.compared(batch, fail))
    return encodeKeys(vectors, batch.rows, batch.size)
  }
}

/**
 * Keys for whole rows that bring their own columns. A key lists only the fields that have a value, each under a number
 * for its name, so it is the same whatever other rows share the batch.
 */
function recordKeys(unifiers: ReadonlyMap<string, Unify>): MakeKeys {
  const numbers = new Map<string, number>()
  const out = new ByteWriter()
  return (batch, fail) => {
    const { columns, rows, size } = batch
    for (const name of columns.keys()) if (!numbers.has(name)) numbers.set(name, numbers.size)
    const fields = Array.from(columns, ([name, vector]) => {
      const keys = keyBytesOf([unifiers.get(name)?.(vector, batch, fail) ?? vector], rows, size)
      return { number: numbers.get(name) as number, keys, view: viewOf(keys.bytes) }
    }).sort((a, b) => a.number - b.number)

    const whole = newKeys(new Uint8Array(0), size)
    const { starts, ends } = whole
    out.length = 0
    for (const row of rows) {
      starts[row] = out.length
      for (const { number, keys, view } of fields) {
        if (keys.nulls[row]) continue
        const length = keys.ends[row] - keys.starts[row]
        out.reserve(8 + length)
        out.view.setInt32(out.length, number)
        out.view.setInt32(out.length + 4, length)
        out.length += 8
        out.copy(keys.bytes, view, keys.starts[row], keys.ends[row])
      }
      ends[row] = out.length
    }
    whole.bytes = joinBytes([out.bytes.subarray(0, out.length)])
    whole.nulls.fill(0)
    return withWords(whole, rows)
  }
}

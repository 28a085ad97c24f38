import { Fault } from '../../lib/component/errors.js'
import type { Output, Step } from '../../lib/component/operator.js'
import { type Batch, withRows } from '../../lib/data/batch.js'
import { groupRows } from '../../lib/data/group-rows.js'
import { type Keys, keyBytesOf } from '../../lib/data/keys/key.js'
import { partitionOfKey } from '../../lib/data/keys/murmur2.js'
import { read } from '../../lib/data/read.js'
import { allocate } from '../../lib/data/scratch.js'
import { type Rows, wholeAt } from '../../lib/data/vector.js'
import type { BoundColumn } from '../../lib/expression/scope.js'

/** A step that sends each row down the link that `choose` has put at its number. */
const choosing = (count: number, choose: (batch: Batch, links: Int32Array, out: Output) => void): Step => ({
  parallel: true,
  push(batch, out) {
    const links = allocate(Int32Array, batch.size)
    choose(batch, links, out)
    for (const [link, rows] of groupRows(batch.rows, links, count).entries()) {
      out.emit(String(link), withRows(batch, rows))
    }
  },
})

function linksOfKeys({ bytes, starts, ends }: Keys, rows: Rows, count: number, links: Int32Array): void {
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]
    // CSV spells a null as an empty text, so the two take one link.
    links[row] = partitionOfKey(bytes, starts[row], ends[row], count)
  }
}

export const byHash = (columns: BoundColumn[], count: number): Step =>
  choosing(count, (batch, links) => {
    const vectors = columns.map((column) => column.vector(batch))
    linksOfKeys(keyBytesOf(vectors, batch.rows, batch.size), batch.rows, count, links)
  })

export function byModulus(column: BoundColumn, count: number): Step {
  if (['bool', 'date', 'timestamp', 'bytes'].includes(column.type)) {
    const hint = 'Use hash, or derive a number from it first.'
    throw new Fault(`modulus needs whole numbers, and ${column.name} is ${column.type}`, { hint, path: ['partition'] })
  }
  column.notation()
  return choosing(count, (batch, links, out) => {
    const { rows, size } = batch
    const keys = read(column.vector(batch), 'int', rows, size, (row, problem) => out.fail(row, problem.in(column.name)))
    for (let i = 0; i < rows.length; i++) {
      const key = keys.nulls[rows[i]] ? 0 : wholeAt(keys, rows[i])
      const remainder = typeof key === 'number' ? key % count : Number(key % BigInt(count))
      links[rows[i]] = remainder < 0 ? remainder + count : remainder
    }
  })
}

/** A row's link depends on how many came before it, which only the main thread knows. */
export function inTurns(count: number): Step {
  let next = 0
  const step = choosing(count, ({ rows }, links) => {
    for (let i = 0; i < rows.length; i++) links[rows[i]] = (next + i) % count
    next = (next + rows.length) % count
  })
  return { ...step, parallel: false }
}

export const toAll = (count: number): Step => ({
  parallel: true,
  push(batch, out) {
    for (let link = 0; link < count; link++) out.emit(String(link), batch)
  },
})

import { Fault } from '../../lib/component/errors.js'
import type { Input, Output, Step } from '../../lib/component/operator.js'
import { type Batch, withRows } from '../../lib/data/batch.js'
import { formatValue, typeOfJs } from '../../lib/data/convert.js'
import type { Fail } from '../../lib/data/problem.js'
import { jsReader, read } from '../../lib/data/read.js'
import { take } from '../../lib/data/take.js'
import { isScaled, type Type } from '../../lib/data/types.js'
import { valueAt } from '../../lib/data/vector.js'
import { weighBatch } from '../../lib/data/weigh.js'
import type { BoundColumn } from '../../lib/expression/scope.js'
import { literalOf, rangeSplitter } from './ranges.js'

const SAMPLE_ROWS = 10_000
const SAMPLE_BYTES = 64 << 20
/** So much of a text is bound enough, and an expression has room for it. */
const LONGEST_BOUND = 200

const isNumber = (type: Type) => type === 'int' || type === 'float' || isScaled(type)

/** Holds the first rows, cuts their keys into ranges of equal size, and keeps to those for the rest. */
export function bySampledRanges(column: BoundColumn, count: number, input: Input): Step {
  if (input.endless) {
    const hint = 'Give bounds, so that a key takes the same link after a restart.'
    throw new Fault('range cannot sample an endless source', { hint, path: ['method'] })
  }
  const natural = column.notation()?.natural
  let type = natural ?? column.formerType ?? column.type
  const held: Batch[] = []
  const keys: (number | string)[] = []
  let [heldRows, heldBytes] = [0, 0]
  let bounds: (number | string)[] = []
  let split: ReturnType<typeof rangeSplitter> | undefined

  /** A held row can no longer be failed, so its key is read now. */
  function hold(batch: Batch, out: Output): void {
    const vector = column.vector(batch)
    if (type === 'json') {
      const first = Array.from(batch.rows, jsReader(vector)).find((value) => value !== null && value !== undefined)
      if (first !== undefined) type = typeOfJs(first)
    }
    const as = isNumber(type) ? 'float' : type === 'json' || type === 'untyped' ? 'text' : type
    const failed = new Set<number>()
    const values = read(vector, as, batch.rows, batch.size, (row, problem) => {
      failed.add(row)
      out.fail(row, problem.in(column.name))
    })
    for (const row of batch.rows) {
      const value = valueAt(values, row)
      if (value === null || value === '' || (as === 'float' && !Number.isFinite(value))) continue
      keys.push(as === 'float' ? (value as number) : formatValue(value, as).slice(0, LONGEST_BOUND))
    }
    const sound = take(
      batch,
      batch.rows.filter((row) => !failed.has(row)),
    )
    held.push(sound)
    heldRows += batch.rows.length
    heldBytes += weighBatch(sound)
  }

  async function release(out: Output): Promise<void> {
    keys.sort((a, b) => (a < b ? -1 : Number(a > b)))
    const cuts = keys.length > 0 ? count - 1 : 0
    bounds = Array.from({ length: cuts }, (_, cut) => keys[Math.floor(((cut + 1) * keys.length) / count)])
    split = rangeSplitter(column, bounds.map(literalOf), input)
    const failRun: Fail = (_, { message }) => {
      throw new Fault(message, { hint: 'Give bounds, or declare the type of the key.' })
    }
    for (const batch of held.splice(0)) {
      split(batch, out, failRun)
      await out.ready()
    }
  }

  return {
    async push(batch, out) {
      const sampled = batch.rows.subarray(0, split ? 0 : SAMPLE_ROWS - heldRows)
      if (!split) hold(withRows(batch, sampled), out)
      if (!split && (heldRows === SAMPLE_ROWS || heldBytes > SAMPLE_BYTES)) await release(out)
      split?.(withRows(batch, batch.rows.subarray(sampled.length)), out)
    },
    flush: (_, out) => (held.length > 0 ? release(out) : undefined),
    report: () => ({ bounds }),
  }
}

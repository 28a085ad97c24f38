import { Fault } from '../../lib/component/errors.js'
import type { Input } from '../../lib/component/operator.js'
import { namesOf } from '../../lib/component/schema.js'
import { type Batch, withRows } from '../../lib/data/batch.js'
import { namesMatching, quoteName } from '../../lib/data/names.js'
import { read } from '../../lib/data/read.js'
import type { Rows } from '../../lib/data/vector.js'
import type { Place } from '../../lib/expression/index.js'
import type { Findings } from './findings.js'
import type { Written } from './rule-set.js'

/** Gives a message for each of `rows`, in their order. */
export type Wording = (batch: Batch, rows: Rows) => string[]

/** A doubled brace, a value in braces, or a lone brace. Braces in quotes are part of the value. */
const braces = /\{\{|\}\}|\{((?:'[^']*'|[^{}'])*|[^{}]*)\}|[{}]/g

export function compileWording({ text, path }: Written, input: Input, findings: Findings): Wording {
  const at = (place: Place) => findings.locate(path, { text, place })

  function compileValue(inner: string, start: number) {
    const [column] = namesMatching(inner, namesOf(input.schema))
    const whole = { start, end: start + inner.length }
    const within = (place: Place) => ({ start: start + place.start, end: start + place.end })
    const located = input.locating((found) => at(found && column === undefined ? within(found.place) : whole))
    return located.compileColumn('message', column === undefined ? inner : quoteName(inner)).run
  }

  const parts: (string | ReturnType<typeof compileValue> | undefined)[] = []
  let done = 0
  for (const { 0: found, 1: inner, index: start } of text.matchAll(braces)) {
    parts.push(text.slice(done, start))
    done = start + found.length
    if (inner !== undefined) parts.push(findings.attempt(() => compileValue(inner, start + 1)))
    else if (found.length === 2) parts.push(found[0])
    else {
      const hint = `For the mark itself, write ${found}${found}.`
      findings.faults.push(new Fault(`this ${found} has no partner`, { ...at({ start, end: done }), hint }))
    }
  }
  parts.push(text.slice(done))

  return (batch, rows) => {
    const messages = new Array<string>(rows.length).fill('')
    for (const part of rows.length > 0 ? parts : []) {
      if (typeof part === 'string') for (let i = 0; i < rows.length; i++) messages[i] += part
      if (typeof part !== 'function') continue
      // Where a row goes must not depend on whether its details are wanted, so no message can fail it.
      const unknown = new Set<number>()
      const fail = (row: number) => void unknown.add(row)
      const { values } = read(part(withRows(batch, rows), fail), 'text', rows, batch.size, fail)
      for (let i = 0; i < rows.length; i++) messages[i] += unknown.has(rows[i]) ? '?' : (values[rows[i]] ?? '')
    }
    return messages
  }
}

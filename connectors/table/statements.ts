import { Fault } from '../../lib/component/errors.js'
import { statementsIn } from '../../lib/component/sql-text.js'
import { type SqlParams, TypedValue } from '../../lib/component/table.js'
import { convert, scalarOfJs, typeOfJs } from '../../lib/data/convert.js'
import { suggestName } from '../../lib/data/names.js'
import { Problem } from '../../lib/data/problem.js'
import type { Connection, Scalar, Statement } from './connection.js'

function scalarOf(name: string, given: unknown): Scalar {
  const value = given instanceof TypedValue ? given.value : given
  if (value === null || value === undefined) return { type: 'text', value: null }
  if (!(given instanceof TypedValue)) return { type: typeOfJs(value), value: scalarOfJs(value) }
  const scalar = convert(value, 'json', given.type)
  if (scalar instanceof Problem) throw new Fault(`parameter ${name}: ${scalar.message}`)
  return { type: given.type, value: scalar }
}

/** Splits SQL into statements, and binds each `:name` as a value. In `IN (:name)`, a list gives one for each item. */
export function bindStatements(sql: string, params: SqlParams, connection: Connection): Statement[] {
  return statementsIn(sql, connection.dialect).map(({ parts, names }) => {
    const values: Scalar[] = []
    const bound = names.map((name, i) => {
      if (!Object.hasOwn(params, name)) {
        throw new Fault(`unknown parameter :${name}`, { hint: suggestName(name, Object.keys(params), 'parameters') })
      }
      const given = params[name]
      const items = Array.isArray(given) && /\bIN\s*\(\s*$/i.test(parts[i]) ? given : [given]
      if (items.length === 0) throw new Fault(`parameter ${name} is an empty list`, { hint: 'IN needs a value.' })
      return items.map((item) => connection.placeholder(values.push(scalarOf(name, item)))).join(', ') + parts[i + 1]
    })
    return { sql: parts[0] + bound.join(''), values }
  })
}

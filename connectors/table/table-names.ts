import { Fault } from '../../lib/component/errors.js'
import type { Dialect, Table } from '../../lib/component/table.js'
import { foldName, namesMatching, quoteName } from '../../lib/data/names.js'
import { quoted } from '../../lib/data/problem.js'
import type { Connection } from './connection.js'

const part = '"(?:[^"]|"")+"|[^."]+'
const tableName = new RegExp(`^(?:(${part})\\.)?(${part})$`)

const unquoted = (text: string) => (text.startsWith('"') ? text.slice(1, -1).replaceAll('""', '"') : text)

export function parseTableName(table: string): { schema: string | undefined; name: string } {
  const [, schema, name] = tableName.exec(table) ?? []
  if (name) return { schema: schema && unquoted(schema), name: unquoted(name) }
  const hint = 'Write name or schema.name, with double quotes around a part that has a dot or a quote.'
  throw new Fault(`${table} is not the name of a table`, { hint })
}

export const qualified = (schema: string | undefined, name: string): string =>
  schema === undefined ? quoteName(name) : `${quoteName(schema)}.${quoteName(name)}`

/** Finds a table in any letter case. */
export async function findTable(connection: Connection, table: string): Promise<Table | undefined> {
  const wanted = parseTableName(table)
  const tables = await connection.tablesIn(wanted.schema)
  const matches = namesMatching(wanted.name, new Set(tables.map(({ name }) => name)))
  if (matches.length > 1) throw new Fault(`${table} could be ${matches.join(' or ')}`, { hint: 'Spell it exactly.' })
  const found = tables.find(({ name }) => name === matches[0])
  if (!found) return undefined
  return {
    name: table,
    sql: qualified(found.schema, found.name),
    ...(await connection.describe(found.schema, found.name)),
  }
}

/** PostgreSQL would cut a longer name short. */
const LONGEST_NAME_BYTES = 63

/** Refuses names that a new table could not keep apart, or keep whole. */
export function checkNewNames(dialect: Dialect, table: string, columns: readonly { name: string }[]): void {
  const names = columns.map(({ name }) => name)
  const hint = 'Rename it.'
  for (const name of [parseTableName(table).name, ...names]) {
    if (name === '' || name.includes('\0')) throw new Fault(`a table cannot have the name ${quoted(name)}`, { hint })
    if (dialect === 'postgres' && Buffer.byteLength(name) > LONGEST_NAME_BYTES) {
      throw new Fault(`${name} is longer than the ${LONGEST_NAME_BYTES} bytes of a name in PostgreSQL`, { hint })
    }
  }
  const folded = names.map(foldName)
  const twin = folded.findIndex((name, i) => folded.indexOf(name) !== i)
  if (twin < 0) return
  const first = names[folded.indexOf(folded[twin])]
  throw new Fault(`${first} and ${names[twin]} would be one column of ${table}`, { hint: 'Rename one of them.' })
}

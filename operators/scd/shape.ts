import { Fault } from '../../lib/component/errors.js'
import type { Table, TableColumn } from '../../lib/component/table.js'
import { namesMatching, suggestName } from '../../lib/data/names.js'
import type { BoundColumn } from '../../lib/expression/scope.js'
import type { Wanted } from './wanted.js'

/** What each column of a table is for. */
export interface Shape extends Partial<Record<keyof Wanted['own'], TableColumn>> {
  table: Table
  /** All that come from the rows. */
  pairs: { ours: BoundColumn; theirs: TableColumn }[]
  key: TableColumn[]
  tracked: TableColumn[]
  previous: { column: TableColumn; of: TableColumn }[]
}

const moments = ['date', 'timestamp', 'text']

const typesOfOwn: Record<keyof Wanted['own'], string[]> = {
  surrogateKey: ['int', 'decimal'],
  validFrom: moments,
  validTo: moments,
  currentFlag: ['bool', 'int', 'decimal', 'text'],
}

/** Refuses a table that cannot hold the dimension. */
export function shapeOf(wanted: Wanted, table: Table): Shape {
  const names = table.columns.map(({ name }) => name)
  const find = (name: string) => table.columns[names.indexOf(namesMatching(name, names)[0])] as TableColumn | undefined
  function need(name: string, option: string): TableColumn {
    const column = find(name)
    if (column) return column
    const hint = suggestName(name, names, 'columns')
    throw new Fault(`${table.name} has no column ${name}, for ${option}`, { hint, path: ['table'] })
  }

  const key = wanted.key.map(({ name }) => need(name, 'key'))
  const tracked = wanted.tracked.map(({ name }) => need(name, 'track'))
  const pairs = [...wanted.key, ...wanted.tracked, ...wanted.carried].flatMap((ours) => {
    const theirs = find(ours.name)
    return theirs ? [{ ours, theirs }] : []
  })
  const previous = wanted.previous.map(({ name, of }) => ({ column: need(name, 'previous'), of: tracked[of] }))
  const shape: Shape = { table, pairs, key, tracked, previous }
  for (const [option, types] of Object.entries(typesOfOwn) as [keyof Wanted['own'], string[]][]) {
    const name = wanted.own[option]
    const column = name === undefined ? undefined : need(name, option)
    shape[option] = column
    if (!column || types.includes(column.type)) continue
    const hint = `It must be of one of these types: ${types.join(', ')}.`
    throw new Fault(`${table.name}.${column.name} is ${column.declared}, which cannot be ${option}`, { hint })
  }
  refuseUnfit(shape)
  return shape
}

/** The columns that a new row is given. */
export const writtenColumns = ({ pairs, previous, surrogateKey, validFrom, validTo, currentFlag }: Shape) =>
  [
    ...pairs.map(({ theirs }) => theirs),
    ...previous.map(({ column }) => column),
    ...[surrogateKey, validFrom, validTo, currentFlag],
  ].filter((column) => column !== undefined)

function refuseUnfit(shape: Shape): void {
  const { table, key, validTo, surrogateKey } = shape
  const written = writtenColumns(shape)
  const refuse = (what: string, hint: string) => new Fault(`${table.name} ${what}`, { hint, path: ['table'] })
  for (const column of table.columns) {
    const isWritten = written.includes(column)
    if (isWritten && column.generated && column !== surrogateKey) {
      throw refuse(`computes ${column.name} itself`, 'Drop that column above.')
    }
    if (!isWritten && !column.nullable && !column.hasDefault && !column.generated) {
      throw refuse(`needs a value for ${column.name}`, 'Derive that column above, or give it a default.')
    }
  }
  if (!validTo) return
  if (!validTo.nullable) throw refuse(`allows no null in ${validTo.name}`, 'The end of a current version is null.')
  const unique = table.uniqueKeys.find((names) => names.every((name) => key.some((column) => column.name === name)))
  if (unique) throw refuse(`allows one row for each ${unique.join(', ')}`, 'Type 2 needs one for each version.')
}

import { faultIn } from '../../../lib/component/declarations.js'
import { type Declarations, firstPosition, inOrder } from '../../../lib/data/declared/declared.js'
import { type Cells, columnNames, namesWithoutHeader } from './header.js'

/** Gives each column that a field has the `position` of that field's name, whatever the header calls it. */
export function namesByPlace(names: string[], declarations: Declarations): string[] {
  const first = firstPosition(declarations)
  const placed = new Map<number, string>()
  for (const [name, declared] of Object.entries(declarations)) {
    if (declared.position === undefined) continue
    const column = declared.position - first
    const hint = 'In a delimited file, position is the number of a column. For characters, set format to fixed.'
    if (column >= names.length) {
      throw faultIn(
        name,
        declared,
        `${name} has position ${declared.position}, and there are ${names.length} columns`,
        hint,
      )
    }
    if (placed.has(column)) throw faultIn(name, declared, `${name} has the position of ${placed.get(column)}`, hint)
    placed.set(column, name)
  }
  if (placed.size === 0) return names
  // A column that had one of those names gives way, as a repeated name does.
  const others = names.filter((_, column) => !placed.has(column))
  const renamed = columnNames([...placed.values(), ...others], []).slice(placed.size)
  return names.map((_, column) => placed.get(column) ?? (renamed.shift() as string))
}

export function namesOfBareRows(rows: readonly Cells[], declarations: Declarations): string[] {
  const fields = inOrder(declarations)
  const listed = fields.some(([, { position }]) => position !== undefined) ? [] : fields.map(([name]) => name)
  return namesByPlace(namesWithoutHeader(rows, listed), declarations)
}

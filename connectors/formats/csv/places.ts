import { faultIn } from '../../../lib/component/declarations.js'
import { type Declarations, firstPosition, inOrder } from '../../../lib/data/declared/declared.js'
import { namesMatching } from '../../../lib/data/names.js'
import { type Cells, namesWithoutHeader } from './header.js'

const aboutPositions =
  'Check delimiter. Here a position is the number of a column; for characters, set format to fixed.'
const aboutNames = 'Leave out position to go by name. To pass over a wrong header, set header to false and skip to 1.'

/** Gives each column that a field has the `position` of that field's name, whatever else the header calls it. */
export function namesByPlace(names: string[], declarations: Declarations): string[] {
  const first = firstPosition(declarations)
  const placed = new Map<number, string>()
  for (const [name, declared] of Object.entries(declarations)) {
    const { position } = declared
    if (position === undefined) continue
    const column = position - first
    const refuse = (but: string, hint: string) =>
      faultIn(name, declared, `${name} has position ${position}, ${but}`, hint)
    if (column >= names.length) throw refuse(`and the last column is at ${names.length - 1 + first}`, aboutPositions)
    if (placed.has(column)) throw refuse(`and so has ${placed.get(column)}`, aboutPositions)
    // The file's columns have moved, and going by place would swap their values.
    const named = names.indexOf(namesMatching(name, names)[0])
    if (named >= 0 && named !== column) throw refuse(`but the header has it at ${named + first}`, aboutNames)
    placed.set(column, name)
  }
  return names.map((name, column) => placed.get(column) ?? name)
}

export function namesOfBareRows(rows: readonly Cells[], declarations: Declarations): string[] {
  const fields = inOrder(declarations)
  const listed = fields.some(([, { position }]) => position !== undefined) ? [] : fields.map(([name]) => name)
  return namesByPlace(namesWithoutHeader(rows, listed), declarations)
}

import { faultIn } from '../../../lib/component/declarations.js'
import { Fault } from '../../../lib/component/errors.js'
import { type Declarations, type Declared, firstPosition, inOrder } from '../../../lib/data/declared/declared.js'

const LONGEST_LINE = 1 << 20

/** A field runs from character `start` up to `end`, counted from 0. */
export interface FixedField {
  name: string
  start: number
  end: number
  declared: Declared
}

export const leftToRight = (fields: FixedField[]): FixedField[] => fields.toSorted((a, b) => a.start - b.start)

/** A header has only as much of a name as its field holds. */
export const cutTo = (length: number, name: string): string => Array.from(name).slice(0, length).join('')

/** Places the fields. One with no position follows the one before. */
export function fixedFields(declarations: Declarations): FixedField[] {
  const first = firstPosition(declarations)
  let end = 0
  const fields = inOrder(declarations).map(([name, declared]) => {
    const { position, length, index } = declared
    const refuse = (what: string, hint: string) =>
      faultIn(name, declared, `the fixed-width field ${name} ${what}`, hint)
    if (length === undefined) throw refuse('has no length', 'Give its width in characters.')
    if (position === undefined && index === undefined && /^\d+$/.test(name)) {
      throw refuse('is named by a number, which loses its place among columns', 'Give each field a position.')
    }
    const start = position === undefined ? end : position - first
    end = start + length
    if (end > LONGEST_LINE) throw refuse(`ends past character ${LONGEST_LINE}`, 'Check its position and length.')
    return { name, start, end, declared }
  })
  if (fields.length === 0) {
    throw new Fault('fixed-width text needs its fields', { hint: 'Give a layout, or columns that each have a length.' })
  }
  const [leftmost] = leftToRight(fields)
  if (leftmost.start > 0) {
    const hint = 'Add a field at position 0 or 1 for the start of the line.'
    throw faultIn(leftmost.name, leftmost.declared, 'nothing shows whether positions count from 0 or from 1', hint)
  }
  refuseOverlaps(fields)
  return fields
}

/** Fields overlap where a length or a position is wrong. */
function refuseOverlaps(fields: FixedField[]): void {
  const sorted = leftToRight(fields)
  for (const [index, { name, start, declared }] of sorted.entries()) {
    if (index === 0 || start >= sorted[index - 1].end) continue
    throw faultIn(
      name,
      declared,
      `${name} starts inside ${sorted[index - 1].name}`,
      'Check their positions and lengths.',
    )
  }
}

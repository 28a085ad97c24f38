import type { Batch } from '../data/batch.js'
import { fieldIn } from '../data/field.js'
import { foldName, nearestName } from '../data/names.js'
import { jsReader } from '../data/read.js'
import { cellsNamed } from '../data/spellings.js'
import type { Finding } from './knowledge.js'

const withoutDigits = (name: string) => foldName(name).replace(/\d/g, '')

/** It is strict, since records may well have `x` and no `y`, `line1` and no `line2`, or `created` and no `deleted`. */
function slipFor(wanted: string, names: string[]): string | undefined {
  const unlike = names.filter((name) => withoutDigits(name) !== withoutDigits(wanted))
  return nearestName(wanted, unlike, wanted.length < 3 ? 0 : wanted.length < 8 ? 1 : 2)
}

/** Looks through rows for a nested field, and for a name that it may be a slip for. */
export class FieldSearch {
  readonly finding: Finding = { isFound: false }

  /** `path` starts with the column. */
  constructor(private readonly path: readonly string[]) {}

  add(batch: Batch): void {
    const cellAt = jsReader(cellsNamed(batch, this.path[0]))
    for (let i = 0; i < batch.rows.length && !this.finding.isFound; i++) this.descend(cellAt(batch.rows[i]), 1)
  }

  private descend(parent: unknown, depth: number): void {
    if (depth === this.path.length) this.finding.isFound = true
    else if (typeof parent === 'object' && parent !== null) {
      const name = this.path[depth]
      const field = fieldIn(parent, name, foldName(name))
      if (field !== undefined) this.descend(field, depth + 1)
      else if (!Array.isArray(parent)) this.finding.nearest ??= this.nearestIn(parent, depth)
    }
  }

  private nearestIn(parent: object, depth: number): string | undefined {
    const nearest = slipFor(this.path[depth], Object.keys(parent))
    return nearest && this.path.with(depth, nearest).join('.')
  }
}

import { existsSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { Fault } from '../../component/errors.js'
import type { ColumnProfile, Profile } from '../../data/profile.js'
import { FlowError } from '../../plan/flow-error.js'
import { LAYOUT_VERSION } from '../../plan/layout.js'

/** A column that its type would fail on, or that has shown no value, gets none and stays as it comes. */
function fieldOf({ name, type, decimal, dateOrder, count, nullCount, misfitCount }: ColumnProfile): object {
  if (misfitCount > 0 || count === 0) return { name }
  // An empty cell was null, which in declared text it is only if told.
  return { name, type, decimal, dateOrder, nullValues: type === 'text' && nullCount > 0 ? [''] : undefined }
}

/** Refuses a path before the file is read. `told` holds the options that it is read with, which the layout keeps. */
export function layoutWriter(path: string, told: Record<string, unknown>): (profile: Profile) => Promise<void> {
  const refusal = (what: string, hint: string) => new FlowError([new Fault(`--layout ${path}: ${what}`, { hint })])
  const { layout, columns: _, ...input } = told
  // It could be a layout that someone has edited, or the input itself.
  if (existsSync(path)) throw refusal('it is there already', 'Name another file. To read by it, write --input-layout.')
  if (!/\.ya?ml$/i.test(path)) throw refusal('a layout is written as YAML', 'End its name in .yaml.')
  if (layout) throw refusal('it would lose the masks of --input-layout', 'Leave out one of the two.')
  return async ({ columns }) => {
    const options = Object.keys(input).length > 0 ? input : undefined
    const { stringify } = await import('yaml')
    await writeFile(path, stringify({ version: LAYOUT_VERSION, input: options, fields: columns.map(fieldOf) }), {
      flag: 'wx',
    })
  }
}

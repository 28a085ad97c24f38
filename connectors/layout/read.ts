import { extname } from 'node:path'
import { type Excerpt, Fault } from '../../lib/component/errors.js'
import { isRow } from '../../lib/data/objects.js'
import { withValues } from './values.js'

/** A layout as it was written, in the shape of its YAML form. */
export interface LayoutFile {
  content: Record<string, unknown>
  /** The line or cell of a path into `content`, or of the nearest thing above it. */
  locate(path: readonly PropertyKey[]): Excerpt
}

async function readYaml(path: string, name: string): Promise<LayoutFile> {
  const { readYamlFile } = await import('../../lib/component/yaml/file.js')
  // Every value stays text, or the mask 0.00 would be the number 0.
  const { document, locator } = await readYamlFile(path, { name, noun: 'layout', schema: 'failsafe' })
  const content = document.toJS()
  if (isRow(content)) return { content, locate: (path) => locator.find(path, undefined) }
  throw new Fault(`${name} is not a layout`, { hint: 'One has "fields:" at the top, and its fields in a list below.' })
}

async function readTables(path: string, name: string): Promise<LayoutFile> {
  const [{ sheetsOf }, { layoutInSheets }] = await Promise.all([import('./sheets.js'), import('./tables.js')])
  return layoutInSheets(await sheetsOf(path, name), name)
}

export async function readLayoutFile(path: string, name: string): Promise<LayoutFile> {
  const isYaml = /^\.(ya?ml|json)$/i.test(extname(path))
  const { content, locate } = await (isYaml ? readYaml(path, name) : readTables(path, name))
  return { content: withValues(content), locate }
}

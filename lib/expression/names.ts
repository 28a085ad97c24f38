import { parse } from './syntax/parse.js'
import type { Node } from './syntax/tree.js'

/** The names by which an expression may mean columns: for `a.b`, both `a` and `a.b`. */
export function namesIn(text: string): string[] {
  const names: string[] = []
  const items: unknown[] = [parse(text)]
  for (const item of items) {
    if (typeof item !== 'object' || item === null) continue
    const node = item as Node
    if (node.kind === 'column') names.push(node.path[0], node.path.join('.'))
    else for (const child of Object.values(item)) items.push(child)
  }
  return names
}

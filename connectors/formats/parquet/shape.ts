// Parquet stores each leaf of a nested value as a column of its own, with two levels for every entry. The definition
// level says how far down the path to the leaf a value exists, and the repetition level which list goes on.

import type { SchemaElement, SchemaTree } from 'hyparquet'
import { getSchemaPath } from 'hyparquet/src/schema.js'
import { type Leaf, leafOf } from './leaf.js'

/** A top-level column, as plain data. */
export interface Field {
  /** Its own element, then those inside it, depth first. */
  elements: SchemaElement[]
  nanosAsText: boolean
}

export interface LeafColumn extends Leaf {
  path: string[]
  /** Its place among the leaves of its field. */
  index: number
  maxDefinition: number
  maxRepetition: number
}

export interface Shape {
  name: string
  /** A map's one part is a struct of its key and value. */
  kind: 'leaf' | 'struct' | 'list' | 'map'
  optional: boolean
  /** The definition level from which it is not null. */
  definition: number
  /** For a list or a map, the repetition level of every item but the first. */
  repetition: number
  parts: Shape[]
  leaves: LeafColumn[]
}

const isRepeated = ({ element }: SchemaTree) => element.repetition_type === 'REPEATED'

export const elementsOf = ({ element, children }: SchemaTree): SchemaElement[] => [
  element,
  ...children.flatMap(elementsOf),
]

export function shapeOf({ elements, nanosAsText }: Field): Shape {
  let count = 0

  /** `isItem` says that a repeated node stands for one item, as its levels are counted already. */
  function build(node: SchemaTree, above: number, repetition: number, isItem = false): Shape {
    const { element, children, path } = node
    const optional = element.repetition_type === 'OPTIONAL'
    const definition = above + Number(optional)
    const shape = (kind: Shape['kind'], parts: Shape[], leaves = parts.flatMap((part) => part.leaves)): Shape => ({
      name: element.name,
      kind,
      optional,
      definition,
      repetition: repetition + 1,
      parts,
      leaves,
    })
    const item = (inner: SchemaTree, isItself: boolean) => [build(inner, definition + 1, repetition + 1, isItself)]

    if (isRepeated(node) && !isItem) return shape('list', item(node, true))
    if (children.length === 0) {
      const levels = { maxDefinition: definition, maxRepetition: repetition }
      return shape('leaf', [], [{ ...leafOf(element, nanosAsText), ...levels, path, index: count++ }])
    }
    const [inner] = children
    const annotation =
      children.length === 1 && isRepeated(inner) && (element.converted_type ?? element.logical_type?.type)
    if (annotation === 'LIST') {
      // Old writers left out the group around the item.
      const isOld = ['array', `${element.name}_tuple`].includes(inner.element.name) || inner.children.some(isRepeated)
      return shape('list', isOld || inner.children.length !== 1 ? item(inner, true) : item(inner.children[0], false))
    }
    if (annotation === 'MAP' || annotation === 'MAP_KEY_VALUE') {
      const [entry] = item(inner, true)
      const hasPlainKeys = entry.parts.length === 2 && entry.parts[0].kind === 'leaf'
      return shape(hasPlainKeys ? 'map' : 'list', [entry])
    }
    return shape(
      'struct',
      children.map((child) => build(child, definition, repetition)),
    )
  }

  return build(getSchemaPath([{ name: '', num_children: 1 }, ...elements], [])[0].children[0], 0, 0)
}

export const bitsFor = (largest: number): number => 32 - Math.clz32(largest)

/** How many packed values of a width are moved at once. They must fit in a word, beside the rest of a byte. */
export const stepFor = (width: number): number => (width <= 6 ? 4 : width <= 12 ? 2 : 1)

export function countOf(levels: Uint8Array | Int32Array, level: number): number {
  let count = 0
  for (let i = 0; i < levels.length; i++) count = (count + (((levels[i] ^ level) - 1) >>> 31)) | 0
  return count
}

import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  Pair,
  parseDocument,
  type Scalar,
  stringify,
  type ToStringOptions,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml'
import { isRow, type Row } from '../../data/objects.js'

/** Every scalar stays the text that it was written as, so that 01234 and 1.10 are printed as they came. */
const asWritten = (text: string) => parseDocument(text, { schema: 'failsafe' })

/** It has nothing but comments, if that. */
export const isBlank = (text: string): boolean => text.split('\n').every((line) => /^\s*(#.*|---)?\s*$/.test(line))

const entriesOf = (value: unknown) => (typeof value === 'object' && value !== null ? Object.entries(value) : [])

/** How many fields two items share. An id counts for more than all others. */
const likeness = (a: unknown, b: unknown) =>
  entriesOf(a).reduce(
    (score, [key, item]) => score + (isDeepStrictEqual(item, Object(b)[key]) ? (key === 'id' ? 1000 : 2) : 0),
    entriesOf(a).filter(([key]) => Object.hasOwn(Object(b), key)).length / 100,
  )

/** For each item of `after`, the index of the one in `before` that it was. */
function ancestry(before: unknown[], after: unknown[]): (number | undefined)[] {
  const free = new Set(before.keys())
  const take = (index: number | undefined) => (index !== undefined && free.delete(index) ? index : undefined)
  const found = after.map((item) => take([...free].find((index) => isDeepStrictEqual(before[index], item))))
  const pairs = after.flatMap((item, to) =>
    found[to] === undefined ? [...free].map((from) => ({ from, to, score: likeness(before[from], item) })) : [],
  )
  const distance = ({ from, to }: { from: number; to: number }) => Math.abs(from - to)
  for (const { from, to } of pairs.sort((a, b) => b.score - a.score || distance(a) - distance(b)))
    found[to] ??= take(from)
  return found
}

class Rewriter {
  constructor(private readonly isJson: boolean) {}

  /** Gives the node for `after`, which is `node` itself wherever that can be kept. */
  update(node: unknown, before: unknown, after: unknown, isInline: boolean, key?: string): unknown {
    if (isDeepStrictEqual(before, after)) return node
    // An empty list or mapping is always written inline, which is no choice of style.
    if (isMap(node) && isRow(before) && isRow(after) && node.items.length > 0)
      return this.updateMap(node, before, after)
    if (isSeq(node) && Array.isArray(before) && Array.isArray(after) && node.items.length > 0) {
      return this.updateList(node, before, after)
    }
    const made = this.create(after, isInline, key)
    if (!isNode(node)) return made
    const { comment, commentBefore, spaceBefore } = node
    return Object.assign(made, { comment, commentBefore, spaceBefore })
  }

  private create(value: unknown, isInline: boolean, key?: string): Node {
    const collectionStyle = isInline || key === 'position' ? 'flow' : 'block'
    const text = this.isJson
      ? JSON.stringify(value)
      : stringify(value, { lineWidth: 0, collectionStyle, aliasDuplicateObjects: false })
    const node = asWritten(text).contents as Node
    if (isCollection(node) && node.items.length === 0) node.flow = true
    return node
  }

  private updateMap(map: YAMLMap, before: Row, after: Row): YAMLMap {
    const nameOf = ({ key }: Pair) => String(isScalar(key) ? key.value : key)
    const old = new Map(map.items.map((pair) => [nameOf(pair), pair]))
    const isInline = map.flow === true
    const pairs = Object.entries(after).map(([name, value], index) => {
      const pair = old.get(name)
      if (pair) return Object.assign(pair, { value: this.update(pair.value, before[name], value, isInline, name) })
      const key = this.create(name, isInline)
      // A key that takes the place of another is that one under a new name.
      const renamed = map.items[index]
      if (!renamed || Object.hasOwn(after, nameOf(renamed)) || !isDeepStrictEqual(before[nameOf(renamed)], value)) {
        return new Pair(key, this.create(value, isInline, name))
      }
      return new Pair(Object.assign(key, { commentBefore: (renamed.key as Node).commentBefore }), renamed.value)
    })
    // JavaScript puts keys that look like numbers first, which must not reorder the file.
    const isReordered = Object.keys(after).some((name) => /^\d+$/.test(name))
    const placeOf = (pair: Pair) => (map.items.includes(pair) ? map.items.indexOf(pair) : map.items.length)
    map.items = isReordered ? pairs.toSorted((a, b) => placeOf(a) - placeOf(b)) : pairs
    return map
  }

  private updateList(list: YAMLSeq, before: unknown[], after: unknown[]): YAMLSeq {
    const isInline = list.flow === true
    list.items = ancestry(before, after).map((from, to) =>
      from === undefined
        ? this.create(after[to], isInline)
        : this.update(list.items[from], before[from], after[to], isInline),
    )
    return list
  }
}

/** How a file indents and pads, so that what is added to it looks like the rest. */
function styleOf(text: string, isJson: boolean): ToStringOptions {
  const [, keyIndent = '', step = '  ', dash] = /^( *)\S.*:\s*(?:#.*)?\n(?:\s*#.*\n)*\1( *)(-)?/m.exec(text) ?? []
  return {
    lineWidth: isJson ? 100 : 0,
    doubleQuotedAsJSON: isJson,
    indent: step.length || 2,
    indentSeq: !(dash && step === '' && keyIndent === ''),
    flowCollectionPadding: !/\[[^\s\]]/.test(text) || /\{ /.test(text),
  }
}

/** The texts that run over several lines, which printing would join, each with its source. */
function foldedTextsIn(document: Document, text: string): Map<Scalar, string> {
  const found = new Map<Scalar, string>()
  visit(document, {
    Scalar(_, node) {
      const source = text.slice(node.range?.[0], node.range?.[1]).trimEnd()
      if (node.type !== 'BLOCK_LITERAL' && source.includes('\n')) found.set(node, source)
    },
  })
  return found
}

/** Prints a mark for each folded text, and then puts its source there. */
function printWithFolds(document: Document, folded: Map<Scalar, string>, style: ToStringOptions): string {
  const sources = new Map<string, string>()
  for (const [node, source] of folded) {
    // The comment of a block is part of its source.
    Object.assign(node, { value: randomUUID(), type: 'PLAIN' }, node.type === 'BLOCK_FOLDED' && { comment: undefined })
    sources.set(String(node.value), source)
  }
  return [...sources].reduce((text, [mark, source]) => text.replace(mark, () => source), document.toString(style))
}

/** Gives back to the lines that have not changed the spacing that printing took from them. */
function withSpacingOf(original: string, printed: string): string {
  const keyOf = (line: string) => line.replace(/(?<=\S)\s+/g, '')
  const lines = new Map<string, string[]>()
  for (const line of original.split('\n')) lines.set(keyOf(line), [...(lines.get(keyOf(line)) ?? []), line])
  const respaced = printed
    .split('\n')
    .map((line) => lines.get(keyOf(line))?.shift() ?? line)
    .join('\n')
  const gapBeforeLastComment = /\n(?=(\n#.*)+\s*$)(?<=\S *\n)/
  return gapBeforeLastComment.test(original) ? respaced : respaced.replace(gapBeforeLastComment, '')
}

function meansTheSame(a: string, b: string): boolean {
  const [first, second] = [parseDocument(a), parseDocument(b)]
  return first.errors.length === 0 && isDeepStrictEqual(first.toJS(), second.toJS())
}

/** Changes the text of a YAML or JSON file from one value to another, and keeps its comments and all that is the same. */
export function rewrite(stored: string, before: Row, after: Row, path: string): string {
  const text = stored.replaceAll('\r\n', '\n')
  const isJson = /\.json$/i.test(path)
  const document = asWritten(text)
  const folded = foldedTextsIn(document, text)
  // A file with only comments has an empty text for its content, or nothing.
  const contents = isMap(document.contents) ? document.contents : undefined
  document.contents = new Rewriter(isJson).update(contents, contents && before, after, false) as never
  const style = styleOf(text, isJson)
  const plain = document.toString(style)
  const faithful = withSpacingOf(text, printWithFolds(document, folded, style))
  return (meansTheSame(faithful, plain) ? faithful : plain).replaceAll('\n', stored === text ? '\n' : '\r\n')
}

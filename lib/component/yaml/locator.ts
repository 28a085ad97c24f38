import { type Document, isCollection, isMap, isNode, isScalar, type LineCounter, type Node, type Scalar } from 'yaml'
import type { Place } from '../../expression/scope.js'
import type { Excerpt, FaultDetails } from '../errors.js'
import { noBreakSpace, valueTrap } from './traps.js'

/** Finds where things stand in a YAML file. */
export class Locator {
  constructor(
    private readonly name: string,
    private readonly text: string,
    private readonly document: Document,
    private readonly lines: LineCounter,
    private readonly shown = (line: string) => line,
  ) {}

  at({ start, end }: Place): Excerpt {
    const { line, col } = this.lines.linePos(start)
    const [text] = this.text.slice(start - col + 1, this.lines.lineStarts[line]).split(/\r?\n/, 1)
    return {
      where: `${this.name}:${line}:${col}`,
      line: this.shown(text),
      start: col - 1,
      end: col - 1 + end - start,
    }
  }

  /** Marks the place in the expression, or else the option, or else the nearest thing above it that the file has. */
  find(path: readonly PropertyKey[], expression: FaultDetails['expression']): Excerpt {
    if (!this.document.contents) return this.at({ start: 0, end: 0 })
    let node = this.document.contents as Node
    let parent: Node | undefined
    let key: Node | undefined
    for (const step of path) {
      const pair = isMap(node)
        ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === step)
        : undefined
      const next = pair ? (pair.value ?? pair.key) : isCollection(node) ? node.get(step, true) : undefined
      if (!isNode(next)) break
      ;[parent, node, key] = [node, next, pair?.key as Node | undefined]
    }
    const [start, end] = node.range ?? [0, 0]
    const inExpression = expression && isScalar(node) && node.value === expression.text
    const place = inExpression
      ? this.within(node as Scalar<string>, expression.place)
      : { start: key?.range?.[0] ?? start, end }
    const wholeValue =
      Boolean(inExpression) && expression?.place.end === expression?.text.length && expression?.place.start === 0
    const culprit = isScalar(node) && node.value === null && key ? key : node
    const excerpt = this.at(place)
    if (!inExpression && excerpt.line.includes('\u00a0')) return { ...excerpt, hint: noBreakSpace }
    return { ...excerpt, hint: valueTrap(culprit, parent, this.text.slice(end, end + 80), wholeValue) }
  }

  /** Quotes, escapes and folded lines make a value's source longer than the value, so the two are walked together. */
  private within({ value, range, type }: Scalar<string>, place: Place): Place {
    const [start, end] = range ?? [0, 0]
    const isBlock = type === 'BLOCK_FOLDED' || type === 'BLOCK_LITERAL'
    let at = isBlock ? this.text.indexOf('\n', start) : type === 'PLAIN' ? start : start + 1
    const offsets: number[] = []
    for (let i = 0; i < value.length; i++) {
      const found = /\s/.test(value[i]) ? -1 : this.text.indexOf(value[i], at)
      offsets.push(found >= 0 && found < end ? found : at)
      if (found >= 0 && found < end) at = found + 1
    }
    return { start: offsets[place.start] ?? at, end: (offsets[place.end - 1] ?? at) + 1 }
  }
}

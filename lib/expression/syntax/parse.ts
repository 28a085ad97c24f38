import { checkDepth, checkTerms } from '../limits.js'
import { Cursor } from './cursor.js'
import { parseList, parseOperand } from './parse-operand.js'
import type { Comparator, Node, Operator, Shapes } from './tree.js'

/** How tightly each kind of operator binds, as in PostgreSQL. */
export const Level = { or: 1, and: 2, not: 3, is: 4, compare: 5, match: 6, join: 7, sum: 8, product: 9, power: 10 }

/** Parses what follows `left`, starting at the operator. */
type Infix = (cursor: Cursor, left: Node, level: number) => Node

/** Gives the syntax tree of an expression, or throws an `ExpressionError`. */
export function parse(text: string): Node {
  const cursor = new Cursor(text)
  cursor.accept('WHERE')
  const tree = parseExpression(cursor)
  if (cursor.peek().kind === 'end') return tree
  const hint =
    cursor.peek().key === ')'
      ? 'This bracket closes nothing.'
      : 'Join conditions with AND or OR. Put text in single quotes, and a name such as "Order Date" in double quotes.'
  throw cursor.expected('an operator', hint)
}

/** Parses up to the first operator that binds no tighter than `above`. */
export function parseExpression(cursor: Cursor, above = 0): Node {
  checkDepth(++cursor.depth, cursor.peek().place)
  let left = parsePrefixed(cursor)
  for (;;) {
    const negates = cursor.peek().key === 'NOT'
    const [level, infix] = infixes.get(cursor.peek(negates ? 1 : 0).key) ?? []
    if (!level || !infix || level <= above || (negates && level !== Level.match)) break
    if (negates) cursor.take()
    left = negatedIf(negates, infix(cursor, left, level))
  }
  cursor.depth--
  return left
}

function parsePrefixed(cursor: Cursor): Node {
  const first = cursor.peek()
  const operator = cursor.acceptOneOf('NOT', '-', '+')
  if (!operator) return parseOperand(cursor)
  const operand = parseExpression(cursor, operator === 'NOT' ? Level.not : Level.power)
  const place = cursor.since(first)
  return operator === 'NOT' ? { kind: 'not', operand, place } : { kind: 'sign', operator, operand, place }
}

const negatedIf = (negates: boolean, operand: Node): Node =>
  negates ? { kind: 'not', operand, place: operand.place } : operand

const logic =
  (operator: 'AND' | 'OR'): Infix =>
  (cursor, left, level) => {
    const operands = [left]
    while (cursor.accept(operator)) checkTerms(operands.push(parseExpression(cursor, level)), cursor.peek(-1).place)
    return { kind: 'logic', operator, operands, place: cursor.since(left) }
  }

const chain =
  (operator: Operator): Infix =>
  (cursor, left, level) => {
    const negates = cursor.take().key.startsWith('!')
    const operand = parseExpression(cursor, level)
    const { first, links }: Shapes['chain'] = left.kind === 'chain' ? left : { first: left, links: [] }
    checkTerms(links.push({ operator, operand }) + 1, operand.place)
    return negatedIf(negates, { kind: 'chain', first, links, place: cursor.since(left) })
  }

const compare =
  (operator: Comparator): Infix =>
  (cursor, left, level) => {
    cursor.take()
    const right = parseExpression(cursor, level)
    if (infixes.get(cursor.peek().key)?.[0] === Level.compare) {
      const joins = right.kind === 'chain' && right.links.some((link) => link.operator === '||')
      const hint = joins ? '|| joins texts; write OR.' : 'Write a < b AND b < c, or use BETWEEN.'
      throw cursor.expected('AND or OR between two comparisons', hint)
    }
    return { kind: 'compare', operator, left, right, place: cursor.since(left) }
  }

const is: Infix = (cursor, operand, level) => {
  cursor.take()
  const negates = cursor.accept('NOT')
  if (cursor.accept('DISTINCT', 'FROM')) {
    const right = parseExpression(cursor, level)
    const place = cursor.since(operand)
    return negatedIf(negates, { kind: 'compare', operator: 'IS DISTINCT FROM', left: operand, right, place })
  }
  const value = cursor.acceptOneOf('NULL', 'TRUE', 'FALSE', 'UNKNOWN')
  if (!value) throw cursor.expected('NULL, TRUE, FALSE or DISTINCT FROM', 'Compare values with = or <>.')
  return negatedIf(negates, { kind: 'is', operand, value, place: cursor.since(operand) })
}

const between: Infix = (cursor, operand, level) => {
  cursor.take()
  const low = parseExpression(cursor, level)
  cursor.expect('AND', 'Write x BETWEEN low AND high.')
  const high = parseExpression(cursor, level)
  return { kind: 'between', operand, low, high, place: cursor.since(operand) }
}

const within: Infix = (cursor, operand) => {
  cursor.take()
  const listed = cursor.peek().kind !== 'parameter'
  if (listed) cursor.expect('(', "Write the list in round brackets, as in region IN ('EU', 'UK').")
  const items = listed ? parseList(cursor) : [parseOperand(cursor)]
  return { kind: 'in', operand, items, place: cursor.since(operand) }
}

const like: Infix = (cursor, operand, level) => {
  const ignoreCase = cursor.take().key === 'ILIKE'
  const pattern = parseExpression(cursor, level)
  const escapeMark = cursor.accept('ESCAPE') ? parseEscapeMark(cursor) : '\\'
  return { kind: 'like', operand, pattern, escape: escapeMark, ignoreCase, place: cursor.since(operand) }
}

function parseEscapeMark(cursor: Cursor): string {
  const { kind, value } = cursor.peek()
  if (kind !== 'text' || [...value].length > 1) throw cursor.expected('one character in quotes', "Write ESCAPE '!'.")
  return cursor.take().value
}

const infixes = new Map<string, [level: number, infix: Infix]>([
  ['OR', [Level.or, logic('OR')]],
  ['AND', [Level.and, logic('AND')]],
  ['IS', [Level.is, is]],
  ['=', [Level.compare, compare('=')]],
  ['<>', [Level.compare, compare('<>')]],
  ['!=', [Level.compare, compare('<>')]],
  ['<', [Level.compare, compare('<')]],
  ['<=', [Level.compare, compare('<=')]],
  ['>', [Level.compare, compare('>')]],
  ['>=', [Level.compare, compare('>=')]],
  ['BETWEEN', [Level.match, between]],
  ['IN', [Level.match, within]],
  ['LIKE', [Level.match, like]],
  ['ILIKE', [Level.match, like]],
  ['REGEXP', [Level.match, chain('~')]],
  ['~', [Level.join, chain('~')]],
  ['!~', [Level.join, chain('~')]],
  ['~*', [Level.join, chain('~*')]],
  ['!~*', [Level.join, chain('~*')]],
  ['||', [Level.join, chain('||')]],
  ['+', [Level.sum, chain('+')]],
  ['-', [Level.sum, chain('-')]],
  ['*', [Level.product, chain('*')]],
  ['/', [Level.product, chain('/')]],
  ['%', [Level.product, chain('%')]],
  ['MOD', [Level.product, chain('%')]],
  ['DIV', [Level.product, chain('DIV')]],
  ['^', [Level.power, chain('^')]],
])

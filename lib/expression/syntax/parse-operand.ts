import { checkTerms } from '../limits.js'
import type { Cursor } from './cursor.js'
import type { Token } from './lexer.js'
import { parseExpression } from './parse.js'
import { parseCall, parseCastTarget } from './parse-call.js'
import type { Node, NodeOf } from './tree.js'

const reserved = new Set(['AND', 'OR', 'IS', 'IN', 'BETWEEN', 'LIKE', 'ILIKE', 'WHEN', 'THEN', 'ELSE'])
const intervalUnit = /^(?:YEAR|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND)S?$/

/** A value, with any `::type`, `.field` and `[index]` after it. */
export function parseOperand(cursor: Cursor): Node {
  const first = cursor.peek()
  let operand = parsePrimary(cursor)
  for (;;) {
    if (cursor.accept('::')) {
      operand = { kind: 'cast', operand, target: parseCastTarget(cursor), lenient: false, place: cursor.since(first) }
    } else if (cursor.accept('.') || atIndex(cursor)) {
      operand = { kind: 'field', operand, name: parseName(cursor), place: cursor.since(first) }
    } else return operand
  }
}

/** Expressions parted by commas, and the bracket that closes them. */
export function parseList(cursor: Cursor, items = [parseExpression(cursor)]): Node[] {
  while (cursor.accept(',')) items.push(parseExpression(cursor))
  if (!cursor.accept(')')) throw cursor.expected('a comma or )')
  return items
}

function atIndex(cursor: Cursor): boolean {
  const { value, place } = cursor.peek()
  return cursor.text[place.start] === '[' && /^\d+$/.test(value)
}

function parseName(cursor: Cursor): string {
  const { kind } = cursor.peek()
  if (kind !== 'word' && kind !== 'name') throw cursor.expected('the name of a field')
  return cursor.take().value
}

function parsePrimary(cursor: Cursor): Node {
  const { kind, key, value, place } = cursor.peek()
  if (reserved.has(key)) throw cursor.expected('a value', `Write "${value}" if it is the name of a column.`)
  if (kind === 'end' || (kind === 'symbol' && key !== '(')) throw cursor.expected('a value')
  const token = cursor.take()
  if (kind === 'number') return { kind, digits: value, place }
  if (kind === 'text') return { kind, value, place }
  if (kind === 'parameter') return { kind, name: value, place }
  if (kind === 'name') return parseColumn(cursor, token)
  if (kind === 'word') return parseWord(cursor, token)
  const inner = parseExpression(cursor)
  cursor.expect(')', 'Close the bracket that was opened before.')
  return { ...inner, place: cursor.since(token) }
}

function parseWord(cursor: Cursor, word: Token): Node {
  const { key, place } = word
  if (key === 'NULL') return { kind: 'null', place }
  if (key === 'TRUE' || key === 'FALSE') return { kind: 'bool', value: key === 'TRUE', place }
  if (key === 'CASE') return parseCase(cursor, word)
  if (cursor.accept('(')) return parseCall(cursor, word)
  if (key === 'CURRENT_DATE' || key === 'CURRENT_TIMESTAMP') {
    return { kind: 'call', name: key, namePlace: place, operands: [], place }
  }
  const { kind } = cursor.peek()
  if (key === 'DATE' && kind === 'text') return parseTypedLiteral(cursor, word, 'date')
  if (/^TIMESTAMP(TZ)?$/.test(key) && kind === 'text') return parseTypedLiteral(cursor, word, 'timestamp')
  if (key === 'INTERVAL' && (kind === 'text' || kind === 'number')) return parseTypedLiteral(cursor, word, 'interval')
  return parseColumn(cursor, word)
}

function parseTypedLiteral(cursor: Cursor, word: Token, type: 'date' | 'timestamp' | 'interval'): Node {
  const { value, place } = cursor.take()
  const unit = type === 'interval' && intervalUnit.test(cursor.peek().key) ? ` ${cursor.take().value}` : ''
  const operand: Node = { kind: 'text', value: value + unit, place }
  return { kind: 'cast', operand, target: { type, sizes: [] }, lenient: false, place: cursor.since(word) }
}

function parseColumn(cursor: Cursor, first: Token): Node {
  const path = [first.value]
  while (cursor.accept('.')) path.push(parseName(cursor))
  const doubleQuoted = path.length === 1 && '"“'.includes(cursor.text[first.place.start])
  return { kind: 'column', path, doubleQuoted, place: cursor.since(first) }
}

function parseCase(cursor: Cursor, first: Token): Node {
  const hint = 'Write CASE WHEN condition THEN value ELSE value END.'
  const operand = cursor.peek().key === 'WHEN' ? undefined : parseExpression(cursor)
  const branches: NodeOf<'case'>['branches'] = []
  cursor.expect('WHEN', hint)
  do {
    const when = parseExpression(cursor)
    cursor.expect('THEN', hint)
    checkTerms(branches.push({ when, result: parseExpression(cursor) }), when.place)
  } while (cursor.accept('WHEN'))
  const otherwise = cursor.accept('ELSE') ? parseExpression(cursor) : undefined
  cursor.expect('END', hint)
  return { kind: 'case', operand, branches, otherwise, place: cursor.since(first) }
}

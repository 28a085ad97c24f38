import { MAX_DIGITS } from '../../data/decimal.js'
import { suggestName } from '../../data/names.js'
import { declarableTypes } from '../../data/types.js'
import { checkTerms } from '../limits.js'
import { ExpressionError } from '../scope.js'
import type { Cursor } from './cursor.js'
import type { Token } from './lexer.js'
import { Level, parseExpression } from './parse.js'
import { parseList } from './parse-operand.js'
import { type CastTarget, isAggregate, type Node, type Shapes } from './tree.js'

/** Parses a call from after its opening bracket. */
export function parseCall(cursor: Cursor, word: Token): Node {
  if (word.key === 'CAST' || word.key === 'TRY_CAST') return parseCast(cursor, word)
  const parseOperands = isAggregate(word.key) ? parseAggregate : (keywordForms[word.key] ?? parsePlain)
  const {
    name = word.value,
    operands,
    over,
  }: ReturnType<Form> = cursor.accept(')') ? { operands: [] } : parseOperands(cursor)
  checkTerms(operands.length, word.place)
  return { kind: 'call', name, namePlace: word.place, operands, over, place: cursor.since(word) }
}

type Form = (cursor: Cursor) => Pick<Shapes['call'], 'operands' | 'over'> & { name?: string }

const parsePlain: Form = (cursor) => ({ operands: parseList(cursor) })

const parseAggregate: Form = (cursor) => {
  if (cursor.accept('*', ')')) return { operands: [], over: '*' }
  const isKeyword = cursor.peek(1).key !== ')' && cursor.accept('DISTINCT')
  return { operands: parseList(cursor), over: isKeyword ? 'DISTINCT' : undefined }
}

/** A first argument that may be a bare unit, as in `EXTRACT(YEAR FROM x)` and `DATEADD(day, 1, x)`. */
const parseUnitFirst: Form = (cursor) => {
  const { kind, value, place } = cursor.peek()
  const bare = kind === 'word' && [',', 'FROM'].includes(cursor.peek(1).key)
  if (bare) cursor.take()
  const operands: Node[] = [bare ? { kind: 'text', value, place } : parseExpression(cursor)]
  if (cursor.accept('FROM')) operands.push(parseExpression(cursor))
  return { operands: parseList(cursor, operands) }
}

/** The functions that SQL writes with keywords between their arguments. */
const keywordForms: Record<string, Form | undefined> = {
  EXTRACT: parseUnitFirst,
  DATEADD: parseUnitFirst,
  DATEDIFF: parseUnitFirst,

  POSITION(cursor) {
    const part = parseExpression(cursor, Level.match)
    cursor.expect('IN', 'Write POSITION(part IN text), or STRPOS(text, part).')
    return { operands: parseList(cursor, [parseExpression(cursor), part]) }
  },

  SUBSTRING(cursor) {
    const operands = [parseExpression(cursor)]
    if (cursor.accept('FROM')) operands.push(parseExpression(cursor))
    if (cursor.accept('FOR')) {
      operands[1] ??= { kind: 'number', digits: '1', place: cursor.peek(-1).place }
      operands.push(parseExpression(cursor))
    }
    return { operands: parseList(cursor, operands) }
  },

  TRIM(cursor) {
    const side = cursor.acceptOneOf('LEADING', 'TRAILING', 'BOTH')
    const name = side && { LEADING: 'LTRIM', TRAILING: 'RTRIM', BOTH: 'TRIM' }[side]
    const operands = cursor.peek().key === 'FROM' && cursor.peek(1).key !== ')' ? [] : [parseExpression(cursor)]
    if (cursor.accept('FROM')) operands.unshift(parseExpression(cursor))
    return { name, operands: parseList(cursor, operands) }
  },
}

function parseCast(cursor: Cursor, word: Token): Node {
  const operand = parseExpression(cursor)
  cursor.expect('AS', `Write ${word.key}(value AS type).`)
  const target = parseCastTarget(cursor)
  cursor.expect(')')
  return { kind: 'cast', operand, target, lenient: word.key === 'TRY_CAST', place: cursor.since(word) }
}

const typeSpellings: [CastTarget['type'], RegExp][] = [
  ['text', /^(TEXT|STRING|N?VARCHAR|CHAR|CHARACTER)$/],
  ['int', /^(INT[248]?|INTEGER|BIGINT|SMALLINT)$/],
  ['decimal', /^(DECIMAL|NUMERIC|NUMBER)$/],
  ['float', /^(FLOAT[48]?|DOUBLE|REAL)$/],
  ['bool', /^(BOOL|BOOLEAN)$/],
  ['date', /^DATE$/],
  ['timestamp', /^(TIMESTAMP|TIMESTAMPTZ|DATETIME)$/],
  ['interval', /^INTERVAL$/],
  ['bytes', /^(BYTES|BYTEA|BLOB)$/],
  ['json', /^JSONB?$/],
]

const typeSuffixes = [['PRECISION'], ['VARYING'], ['WITH', 'TIME', 'ZONE'], ['WITHOUT', 'TIME', 'ZONE']]

export function parseCastTarget(cursor: Cursor): CastTarget {
  const word = cursor.peek()
  const type = typeSpellings.find(([, spelling]) => spelling.test(word.key))?.[0]
  if (!type) throw cursor.expected('a type', suggestName(word.value, declarableTypes, 'types'))
  cursor.take()
  typeSuffixes.some((suffix) => cursor.accept(...suffix))
  if ((type !== 'decimal' && type !== 'text') || !cursor.accept('(')) return { type, sizes: [] }

  const sizes = [parseSize(cursor)]
  if (type === 'decimal') sizes.push(cursor.accept(',') ? parseSize(cursor) : 0)
  cursor.expect(')')
  if (type === 'text' || (sizes[0] <= MAX_DIGITS && sizes[1] <= sizes[0])) return { type, sizes }
  const hint = `Write DECIMAL(digits, places), with at most ${MAX_DIGITS} digits and no more places than digits.`
  throw new ExpressionError('no decimal has this size', cursor.since(word), hint)
}

function parseSize(cursor: Cursor): number {
  const { kind, value } = cursor.peek()
  if (kind !== 'number' || !/^\d+$/.test(value)) throw cursor.expected('a whole number')
  return Number(cursor.take().value)
}

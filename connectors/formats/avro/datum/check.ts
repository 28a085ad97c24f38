import { Problem } from '../../../../lib/data/problem.js'
import { DEEPEST, type Shape } from '../schema/shape.js'
import { type Cursor, Damage } from './binary.js'

/** Roughly the memory that a value takes inside an array or an object. */
const NESTED_VALUE_BYTES = 32

const protoKey = new Problem('unsupported', 'a map has the key __proto__')

function checkKey(cursor: Cursor, column: string): void {
  const start = cursor.sized()
  cursor.checkText(start, column)
  // avsc would lose this entry.
  if (cursor.at - start === 9 && cursor.buffer.toString('latin1', start, cursor.at) === '__proto__') {
    cursor.fail(protoKey, column)
  }
}

/** Steps over a value and checks all of it. avsc believes any count or length, so it sees only bytes that passed. */
export function check(cursor: Cursor, shape: Shape, column: string, depth = 0): unknown {
  const { kind, parts } = shape
  switch (kind) {
    case 'null':
      return
    case 'boolean':
      return cursor.boolean()
    case 'int':
      return cursor.int()
    case 'long':
      return cursor.long()
    case 'float':
      return cursor.take(4)
    case 'double':
      return cursor.take(8)
    case 'fixed':
      return cursor.take(shape.size)
    case 'bytes':
      return cursor.sized()
    case 'string':
      return cursor.checkText(cursor.sized(), column)
    case 'enum':
      return cursor.choice(shape.names.length)
    case 'union':
      return check(cursor, parts[cursor.choice(parts.length)], column, depth)
  }
  if (depth === DEEPEST) throw new Damage(`a value nests more than ${DEEPEST} levels deep`)
  if (kind === 'record') {
    cursor.spend(parts.length * NESTED_VALUE_BYTES)
    for (let i = 0; i < parts.length; i++) check(cursor, parts[i], column, depth + 1)
    return
  }
  for (let count = cursor.count(); count > 0; count = cursor.count()) {
    cursor.spend(count * NESTED_VALUE_BYTES)
    for (let i = 0; i < count; i++) {
      if (kind === 'map') checkKey(cursor, column)
      check(cursor, parts[0], column, depth + 1)
    }
  }
}

// Columns, fields and parameters.

import { convert, scalarOfJs, typeOfJs } from '../../data/convert.js'
import type { Decimal } from '../../data/decimal.js'
import { fieldOf } from '../../data/field.js'
import { namesMatching, suggestName } from '../../data/names.js'
import { Problem } from '../../data/problem.js'
import { fitsInt64 } from '../../data/whole.js'
import { checkDepth } from '../limits.js'
import { type BoundColumn, ExpressionError, type Parameter, type Place, type Scope } from '../scope.js'
import type { NodeOf } from '../syntax/tree.js'
import { constant, isLoose, nounOf, type Term } from './term.js'

function findColumn(name: string, { doubleQuoted, place }: NodeOf<'column'>, scope: Scope): BoundColumn {
  try {
    return scope.column(name, place)
  } catch (error) {
    if (!doubleQuoted || !(error instanceof ExpressionError)) throw error
    const advice = `Double quotes name a column; for text, write '${name.replaceAll("'", "''")}'.`
    throw new ExpressionError(error.message, error.place, error.hint ? `${error.hint} ${advice}` : advice)
  }
}

/** The longest start of the path that names a column is that column, and the rest are fields inside it. */
export function columnTerm(node: NodeOf<'column'>, scope: Scope): Term {
  const { path, place } = node
  checkDepth(path.length, place)
  let length = path.length
  while (length > 1 && !scope.hasColumn(path.slice(0, length).join('.'))) length--
  const column = findColumn(path.slice(0, length).join('.'), node, scope)
  const { name, type, formerType, checkField } = column
  const term: Term = { type, place, column: name, formerType, checkField, run: ({ batch }) => column.vector(batch) }
  const whole = isLoose(term) ? { ...term, carries: [name], notation: () => column.notation() } : term
  return path.slice(length).reduce((parent, field) => fieldTerm(parent, field, place), whole)
}

export function fieldTerm(parent: Term, name: string, place: Place): Term {
  if (parent.type !== 'json') {
    const hint = 'If it holds JSON, write CAST(x AS json).field, or declare the column as json.'
    throw new ExpressionError(`${nounOf(parent)} has no field ${name}`, place, hint)
  }
  parent.checkField?.([name])
  return {
    type: 'json',
    place,
    column: parent.column && `${parent.column}.${name}`,
    checkField: (path) => parent.checkField?.([name, ...path]),
    run: (frame, rows) => fieldOf(parent.run(frame, rows), name, rows, frame.size),
  }
}

/** A number as it is written in an expression. */
export function numberTerm(value: Decimal, place: Place): Term {
  const isInt = value.scale === 0 && fitsInt64(value.units)
  return isInt ? constant('int', value.units, place) : constant('number', value, place)
}

function findParameter({ name, place }: NodeOf<'parameter'>, { params }: Scope): Parameter {
  const [found, other] = namesMatching(name, params.keys())
  const parameter = other === undefined ? params.get(found) : undefined
  if (parameter) return parameter
  throw new ExpressionError(`unknown parameter :${name}`, place, suggestName(name, params.keys(), 'parameters'))
}

function valueTerm({ value, type: declared }: Parameter, { name, place }: NodeOf<'parameter'>): Term {
  if (value === null || value === undefined) return constant(declared ?? 'null', null, place)
  if (declared) {
    const converted = convert(value, 'json', declared)
    if (converted instanceof Problem) throw new ExpressionError(`parameter :${name}: ${converted.message}`, place)
    return constant(declared, converted, place)
  }
  const type = typeOfJs(value)
  if (type === 'number') return numberTerm(scalarOfJs(value) as Decimal, place)
  return constant(type === 'text' ? 'literal' : type, scalarOfJs(value), place)
}

export function parameterTerm(node: NodeOf<'parameter'>, scope: Scope): Term {
  const parameter = findParameter(node, scope)
  if (!Array.isArray(parameter.value) || parameter.type === 'json') return valueTerm(parameter, node)
  throw new ExpressionError(`parameter :${node.name} is a list`, node.place, `Write x IN (:${node.name}).`)
}

/** A parameter in an IN list, where an array stands for its items. */
export function parameterTerms(node: NodeOf<'parameter'>, scope: Scope): Term[] {
  const { value, type } = findParameter(node, scope)
  if (!Array.isArray(value)) return [valueTerm({ value, type }, node)]
  return Array.from(value, (item) => valueTerm({ value: item, type: type === 'json' ? undefined : type }, node))
}

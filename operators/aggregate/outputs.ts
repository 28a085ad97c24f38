import { Fault } from '../../lib/component/errors.js'
import type { Input } from '../../lib/component/operator.js'
import { type Column, schemaWith } from '../../lib/component/schema.js'
import { namesMatching, quoteName } from '../../lib/data/names.js'
import { findAggregates } from '../../lib/expression/aggregates.js'
import { ExpressionError, type Place } from '../../lib/expression/scope.js'
import { hasColumn } from '../summary/columns.js'
import type { Measures } from './measures.js'

export type OutputColumn = ReturnType<Input['compileColumn']>

/** An expression in which each aggregate call has become the quoted name of its column. */
class Rewritten {
  text = ''
  /** For each position in `text`, the one that it came from. */
  private readonly positions: number[] = []

  constructor(original: string, measures: Measures) {
    let at = 0
    const copyUpTo = (end: number) => {
      this.text += original.slice(at, end)
      while (at < end) this.positions.push(at++)
    }
    for (const call of findAggregates(original)) {
      copyUpTo(call.place.start)
      this.text += ` ${quoteName(measures.add(original, call))}`
      while (this.positions.length < this.text.length) this.positions.push(at)
      at = call.place.end
    }
    copyUpTo(original.length)
    this.positions.push(at)
  }

  readonly originalPlace = ({ start, end }: Place): Place => ({
    start: this.positions[start],
    end: this.positions[end],
  })
}

/** Shows a fault in part of an expression at its place in the whole. */
function within<T>(name: string, text: string, work: () => T, placeOf = (place: Place) => place): T {
  try {
    return work()
  } catch (thrown) {
    const found = thrown instanceof Fault ? thrown.details.expression?.place : undefined
    const place = thrown instanceof ExpressionError ? thrown.place : found
    if (!place) throw thrown
    const hint = thrown instanceof Fault ? thrown.details.hint : (thrown as ExpressionError).hint
    const expression = { text, place: placeOf(place) }
    throw new Fault((thrown as Error).message, { hint, path: ['aggregate', name], expression })
  }
}

/** A column of the input is unknown to the groups unless they are made by it, and "unknown" would mislead. */
function explained(thrown: unknown, input: Input): unknown {
  const name = thrown instanceof Fault && /^unknown column (.*)$/s.exec(thrown.message)?.[1]
  if (!name || !(hasColumn(input, name) || input.schema.openAt)) return thrown
  const hint = `Add it to by, or put it in an aggregate, as in FIRST(${name}).`
  return new Fault(`${name} has no one value in a group`, { ...thrown.details, hint })
}

/** Compiles a stage's columns over its groups. Each can use the keys, any aggregate and the columns before it. */
export function outputsOf(expressions: Record<string, string>, keys: Column[], measures: Measures, input: Input) {
  const entries = Object.entries(expressions).map(([name, text]) => {
    return { name, text, rewritten: within(name, text, () => new Rewritten(text, measures)) }
  })
  const taken = keys.map(({ name }) => name)
  let schema = { columns: [...keys, ...measures.all.map(({ column }) => column)] } as Input['schema']
  return entries.map(({ name, text, rewritten }): OutputColumn => {
    if (namesMatching(name, taken).length > 0) {
      throw new Fault(`two columns would be called ${name}`, { hint: 'Rename one.', path: ['aggregate', name] })
    }
    taken.push(name)
    function compile() {
      try {
        return input.with(schema).compileColumn(name, rewritten.text)
      } catch (thrown) {
        throw explained(thrown, input)
      }
    }
    const output = within(name, text, compile, rewritten.originalPlace)
    schema = schemaWith(schema, output.column)
    return output
  })
}

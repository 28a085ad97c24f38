import { Problem } from '../../data/problem.js'
import { jsReader } from '../../data/read.js'
import { valuesOf } from '../../data/vector.js'
import { cache } from '../cache.js'
import { type Input, type Parser, type Signature, signature } from '../functions/signature.js'
import { ExpressionError, type Place } from '../scope.js'
import { attempt, decode, orRefuse } from './decode.js'
import { inputAt, overloadFor, takes } from './overload.js'
import { runDecoded, runOnUtf8 } from './run-signature.js'
import { constant, isLoose, nounOf, storageOf, type Term } from './term.js'

/** A function or operator, and how messages speak of it. */
export interface Callable {
  name: string
  usage?: string
  signatures: readonly Signature[]
}

export function wrongCount({ name, usage }: Omit<Callable, 'signatures'>, count: number, place: Place) {
  return new ExpressionError(`${name} cannot take ${count} argument${count === 1 ? '' : 's'}`, place, `Write ${usage}.`)
}

/** Applies whichever signature suits the operands. */
export function call(callable: Callable, operands: Term[], place: Place): Term {
  const { name, usage, signatures } = callable
  const chosen = overloadFor(signatures, operands)
  if (chosen) return apply(chosen, operands, place)
  if (!signatures.some((signature) => takes(signature, operands.length)))
    throw wrongCount(callable, operands.length, place)
  const joining = name === '+' && operands.some(({ type }) => type === 'text') ? 'Join texts with ||. ' : ''
  const hint = `${usage ? `Write ${usage}. ` : joining}CAST(x AS type) converts a value.`
  throw new ExpressionError(`${name} cannot take ${operands.map(nounOf).join(' and ')}`, place, hint)
}

export function apply(signature: Signature, given: Term[], place: Place): Term {
  const { returns: type, seesNull, impure, toRound } = signature
  const operands = (signature.rounds ? forRounding(given) : given).map((term, n) =>
    prepare(term, inputAt(signature, n)),
  )
  if (!seesNull && operands.some((term) => term.constant?.value === null)) return constant(type, null, place)
  if (!impure && operands.every((term) => term.constant)) {
    // A failure is left to the rows that reach it, as a CASE may keep them all away.
    const value = attempt(() => signature.call(...operands.map((term) => term.constant?.value as never)))
    if (!(value instanceof Problem)) return constant(type, value, place)
  }
  const run = signature.utf8 ? runOnUtf8(signature, given, operands) : runDecoded(signature, operands)
  return { type, place, run, toRound: toRound && ((places) => apply(toRound(places), given, place)) }
}

function forRounding([value, ...rest]: Term[]): Term[] {
  const places = rest.length === 0 ? 0 : rest[0].type === 'int' && rest[0].constant?.value
  return [typeof places === 'number' && value.toRound ? value.toRound(places) : value, ...rest]
}

function prepare(term: Term, input: Input): Term {
  if (typeof input === 'function') return parsed(decode(term, 'text'), input)
  if (input === 'json' && (isLoose(term) || storageOf(term.type) === 'text')) return asJavaScript(term)
  return decode(term, input === 'printed' ? 'text' : input)
}

const MOST_PATTERNS = 256

function parsed(text: Term, parse: Parser): Term {
  const { place } = text
  if (text.constant) {
    const { value } = text.constant
    return constant('json', value === null ? null : orRefuse(() => parse(value as string), place), place)
  }
  const known = cache(MOST_PATTERNS)
  return apply(
    signature(['text'], 'json', (pattern) => known(pattern, parse)),
    [text],
    place,
  )
}

/** The cells as they are, where `decode` would parse text as JSON. */
function asJavaScript(term: Term): Term {
  if (term.constant) return term
  return {
    type: 'json',
    place: term.place,
    run(frame, rows) {
      const readCell = jsReader(term.run(frame, rows))
      const values = new Array(frame.size)
      for (const row of rows) values[row] = readCell(row)
      return valuesOf('json', values)
    },
  }
}

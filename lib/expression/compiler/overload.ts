import { Problem } from '../../data/problem.js'
import type { NaturalType } from '../../data/types.js'
import type { Input, Signature } from '../functions/signature.js'
import { attempt, readsAs } from './decode.js'
import { notationOf, type Settled } from './reading.js'
import { isLoose, type Term, type TermType } from './term.js'

/** How far a value is from each type that it can be read as. The signature with the least in all is taken. */
type Costs = Partial<Record<Settled, number>>

/** A reading that fails the rows whose values do not fit, such as 1.5 as a whole number. */
const NARROWING = 10
/** A reading that goes against a column's sample. */
const UNLIKELY = 30
/** A constant that cannot be read. The signature is taken only so that the fault can be reported. */
const FAULTY = 100
const NEVER = Number.POSITIVE_INFINITY

const typedCosts: Partial<Record<TermType, Costs>> = {
  int: { number: 1, decimal: 2, float: 3 },
  number: { decimal: 1, float: 2, int: NARROWING },
  decimal: { float: 2, int: NARROWING },
  float: { decimal: NARROWING, int: NARROWING + 1 },
  date: { timestamp: 1 },
}

const literalCosts: Costs = { text: 0, int: 1, date: 1, number: 2, timestamp: 2, decimal: 3, interval: 3, float: 4 }

const naturalCosts: Record<NaturalType, Costs> = {
  int: { number: 0, decimal: 1, float: 2, int: 3 },
  decimal: { decimal: 0, float: 2, int: NARROWING },
  date: { date: 0, timestamp: 1 },
  timestamp: { timestamp: 0 },
  text: { number: 0, decimal: 1, float: 2, date: 3, timestamp: 3, int: 4 },
}

function looseCosts(term: Term): Costs {
  const { natural } = notationOf(term)
  if (term.type === 'untyped') return naturalCosts[natural]
  const former = term.formerType === 'untyped' ? natural : term.formerType
  // A function may have given a time of day to what was a date.
  if (former === 'date') return { date: 0, timestamp: 0 }
  return naturalCosts[former === 'timestamp' ? former : 'text']
}

function costOf(term: Term, input: Input, textFits: boolean): number {
  if (term.type === 'null' || term.type === input) return 0
  if (typeof input === 'function') {
    const text = term.constant?.value
    return typeof text === 'string' && attempt(() => input(text)) instanceof Problem
      ? FAULTY
      : costOf(term, 'text', true)
  }
  if (input === 'printed' || input === 'json') return term.type === 'interval' ? NEVER : 0
  if (term.type === 'literal') return readsAs(term, input) ? (literalCosts[input] ?? NARROWING) : FAULTY
  if (!isLoose(term)) return typedCosts[term.type]?.[input] ?? NEVER
  if (input === 'interval') return NEVER
  // Where text will do, no sample is needed.
  if (textFits) return input === 'text' ? 0 : UNLIKELY
  return looseCosts(term)[input] ?? UNLIKELY
}

export const inputAt = ({ inputs }: Signature, position: number): Input => inputs[Math.min(position, inputs.length - 1)]

export const takes = ({ inputs, required = inputs.length, repeats }: Signature, count: number): boolean =>
  count >= required && (count <= inputs.length || repeats === true)

/** The signature that suits the operands best, if any does. */
export function overloadFor(signatures: readonly Signature[], operands: Term[]): Signature | undefined {
  const candidates = signatures.filter((signature) => takes(signature, operands.length))
  const textFits = operands.map((_, position) =>
    candidates.some((signature) => inputAt(signature, position) === 'text'),
  )
  const costs = candidates.map((signature) =>
    operands.reduce((sum, term, position) => sum + costOf(term, inputAt(signature, position), textFits[position]), 0),
  )
  const least = Math.min(...costs)
  return least === NEVER ? undefined : candidates[costs.indexOf(least)]
}

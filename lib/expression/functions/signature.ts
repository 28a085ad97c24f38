import type { Scalars } from '../../data/types.js'
import type { Interval } from './interval.js'

interface Held extends Scalars {
  interval: Interval
}

/** Turns a pattern, a mask or a unit into what a function works with. For a constant, that happens before any row. */
export type Parser<Parsed = unknown> = (text: string) => Parsed

/** What a function takes at one position. `printed` is any value, as its text. */
export type Input = keyof Held | 'printed' | Parser

type ValueOf<I> = I extends keyof Held ? Held[I] : I extends Parser<infer Parsed> ? Parsed : string

export interface Traits {
  /** How many operands must be given, if not all. */
  required?: number
  /** The last input may be given any number of times. */
  repeats?: boolean
  /** Null operands reach `call`. Otherwise they give null without it. */
  seesNull?: boolean
  /** It is called for each row even when its operands are constant. */
  impure?: boolean
}

/** One typed form of a function or operator, with its only implementation. `call` may throw a `Problem`. */
export interface Signature extends Traits {
  inputs: readonly Input[]
  returns: keyof Held
  call(...values: never[]): unknown
}

export function signature<const Inputs extends readonly Input[], Returns extends keyof Held>(
  inputs: Inputs,
  returns: Returns,
  call: (...values: { -readonly [Position in keyof Inputs]: ValueOf<Inputs[Position]> }) => Held[Returns] | null,
  traits?: Traits,
): Signature {
  return { inputs, returns, call: call as Signature['call'], ...traits }
}

/** The two exact types share their arithmetic, and differ only in how JavaScript sees the result. */
export const exactly = (make: (type: 'number' | 'decimal') => Signature): Signature[] => [
  make('number'),
  make('decimal'),
]

export interface BuiltIn {
  /** How it is written, as in `LEFT(text, count)`. It starts with the function's name. */
  usage: string
  summary: string
  /** Of those that fit equally well, the first is taken. */
  signatures: Signature[]
}

export function builtIn(usage: string, summary: string, ...signatures: (Signature | Signature[])[]): BuiltIn {
  return { usage, summary, signatures: signatures.flat() }
}

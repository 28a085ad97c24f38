import type { ByteWriter } from '../../data/byte-writer.js'
import type { Cell } from '../../data/cell.js'
import type { Scalars } from '../../data/types.js'
import type { Interval } from './interval.js'

interface Held extends Scalars {
  interval: Interval
}

/** Turns a pattern, a mask or a unit into what a function works with. For a constant, that happens before any row. */
export type Parser<Parsed = unknown> = (text: string) => Parsed

/** What a function takes at one position. `printed` is any value, as its text. */
export type Input = keyof Held | 'printed' | Parser

export const isText = (input: Input): boolean => input === 'text' || input === 'printed'

type ValueOf<I> = I extends keyof Held ? Held[I] : I extends Parser<infer Parsed> ? Parsed : string

type Utf8Of<I> = I extends 'text' | 'printed' ? Cell : ValueOf<I>

type Operands<Inputs extends readonly Input[]> = { -readonly [Position in keyof Inputs]: Utf8Of<Inputs[Position]> }

/** For a text result it appends to `out` and gives true. To leave a row to `call`, as for any failure, it gives nothing. */
type Utf8Kernel<Inputs extends readonly Input[], Returns extends keyof Held> = Returns extends 'text'
  ? (out: ByteWriter, ...operands: Operands<Inputs>) => true | undefined
  : (...operands: Operands<Inputs>) => Held[Returns] | null | undefined

interface Traits<Kernel> {
  /** What `call` does, but on the UTF-8 of texts, so that no string is made. */
  utf8?: Kernel
  /** How many operands must be given, if not all. */
  required?: number
  /** The last input may be given any number of times. */
  repeats?: boolean
  /** Null operands reach `call`. Otherwise they give null without it. */
  seesNull?: boolean
  /** It is called for each row even when its operands are constant. */
  impure?: boolean
  /** It rounds its first operand, to the places in its second or else to none. */
  rounds?: boolean
  /** A quicker form, whose result is the same once it has been rounded to so many places. */
  toRound?(places: number): Signature
}

/** One typed form of a function or operator, with the implementation that defines it. `call` may throw a `Problem`. */
export interface Signature extends Traits<(...operands: never[]) => unknown> {
  inputs: readonly Input[]
  returns: keyof Held
  call(...values: never[]): unknown
}

export function signature<const Inputs extends readonly Input[], Returns extends keyof Held>(
  inputs: Inputs,
  returns: Returns,
  call: (...values: { -readonly [Position in keyof Inputs]: ValueOf<Inputs[Position]> }) => Held[Returns] | null,
  traits?: Traits<Utf8Kernel<NoInfer<Inputs>, NoInfer<Returns>>>,
): Signature {
  return { inputs, returns, call, ...traits } as unknown as Signature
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

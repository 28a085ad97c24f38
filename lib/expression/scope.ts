import type { Batch } from '../data/batch.js'
import type { DeclarableType, Notation, Type } from '../data/types.js'
import type { Vector } from '../data/vector.js'

/** What an expression may name. The plan supplies one for each stage, and `evaluate` one for its row. */
export interface Scope {
  /** Finds a column, or throws an `ExpressionError` at `place` that says why there is none. */
  column(name: string, place: Place): BoundColumn
  /** Whether a column is known to have this name, as `a.b` may be one name or a path into `a`. */
  hasColumn(name: string): boolean
  params: ReadonlyMap<string, Parameter>
  /** The user's own functions. They hide built-in ones of the same name. */
  functions: readonly UserFunction[]
  /** Microseconds since 1970. It stands still during a finite run, and moves between batches in an endless one. */
  now(): number
}

export interface BoundColumn {
  name: string
  type: Type
  /** For a `json` column below a `map`: the type that its unchanged values still have. */
  formerType?: Type
  /**
   * Has the source settle how this column's untyped text is read, and gives the outcome. Call it before reading the
   * column as a number or a date; its vectors then carry the notation. Gives nothing if no such text can reach here.
   */
  notation(): Notation | undefined
  /** Its kind may change from batch to batch, and for a `json` column so may its own `type`. */
  vector(batch: Batch): Vector
  /** Call it before reading a field inside a `json` column, so that a slip in the field's name is refused. */
  checkField?(path: readonly string[]): void
}

/** A value as JavaScript gave it. With no `type` it acts as the same literal would; an array is a list for `IN`. */
export interface Parameter {
  value: unknown
  type?: DeclarableType
}

/** A function over values as JavaScript sees them. A null argument gives null without a call. */
export interface UserFunction {
  name: string
  summary?: string
  parameters: readonly DeclarableType[]
  returns: DeclarableType
  call(...values: never[]): unknown
}

/** A range of an expression's text, in UTF-16 units. */
export interface Place {
  start: number
  end: number
}

/** A fault in an expression that needs no rows to be seen. */
export class ExpressionError extends Error {
  override name = 'ExpressionError'

  constructor(
    message: string,
    readonly place: Place,
    /** What to do about it, as a sentence. */
    readonly hint?: string,
  ) {
    super(message)
  }
}

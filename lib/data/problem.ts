/**
 * Why one row cannot be processed. It is no `Error`, because a file may hold millions of bad cells, and a stack trace
 * would cost more than the rest of the row.
 */
export class Problem {
  constructor(
    readonly code: string,
    readonly message: string,
    /** What a user's function threw, by which an outage is told from a bad row. */
    readonly cause?: unknown,
  ) {}

  /** The same problem, naming the column that it was found in. */
  in(column: string): Problem {
    return new Problem(this.code, `column ${column}: ${this.message}`, this.cause)
  }
}

/** Reports a row of the current batch as failed. Only a row's first problem counts. */
export type Fail = (row: number, problem: Problem) => void

const LONGEST_QUOTE = 80

/** A value as a message shows it: quoted, on one line, and short. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text)
}

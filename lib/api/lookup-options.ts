import type { Duration } from '../component/options.js'
import type { Row } from '../data/objects.js'
import type { SourceOptions } from './end-options.js'

type Rows = readonly (object | null | undefined)[]

/** Gives the rows for some keys, in any order and each with its key. `signal` says that the answer is too late. */
export type LookupFunction = (keys: Row[], call: { signal: AbortSignal }) => Rows | PromiseLike<Rows>

/** A location, the rows themselves, or a function that gives the rows for some keys. */
export type Reference = string | readonly object[] | LookupFunction

type Names = string | readonly string[] | Record<string, string>

/** Any option that is not listed here is the reference's own, as for `from`. */
export interface LookupOptions extends SourceOptions {
  /** The key: a column, a list of them, or `{ ours: theirs }`. */
  match?: Names
  /** The columns to add: a list, or `{ ours: theirs }`. By default, all but the key. */
  return?: Names
  /** `{ ours: [low, high] }`: one column that must lie between two of the reference. A null end is open. */
  between?: Record<string, readonly [low: string, high: string]>
  /** Whether a range holds its high end. It does by default. */
  upperBound?: 'included' | 'excluded'
  /** A row with no match passes with nulls by default. `fail` makes it an error row. */
  onMiss?: 'pass' | 'reject' | 'fail'
  /** Several matches fail the run by default. `all` repeats the row for each. */
  onDuplicate?: 'fail' | 'first' | 'last' | 'all'
  /** What is kept in memory: `partial` by default for a function, and otherwise `full`. */
  cache?: 'full' | 'partial' | 'none'
  /** The most keys in a partial cache: 100,000 by default. */
  size?: number
  /** How long a partial cache keeps a key: 5 minutes by default in an endless flow, and otherwise for good. */
  ttl?: Duration
  /** How long a partial cache remembers that a key has no rows: 0 by default. */
  missTtl?: Duration
  /** How often an endless flow looks for changes: 1 s for files and otherwise 5 minutes. `false` never does. */
  refresh?: Duration | false
  /** The most keys in one call of a function: 1,000 by default. */
  batchSize?: number
  /** A call of a function that takes longer is an outage: 30 s by default. */
  timeout?: Duration
  /** How long an outage is retried: 10 s by default, and 5 minutes in an endless flow. */
  retryFor?: Duration
}

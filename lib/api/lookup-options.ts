import type { Row } from '../data/objects.js'
import type { SourceOptions } from './options.js'

/** A location, the rows themselves, or a function that gives the rows for some keys. */
export type Reference = string | readonly object[] | ((keys: Row[]) => Promise<readonly object[]>)

export interface LookupOptions extends SourceOptions {
  /** A column, a list of them, or `{ ours: theirs }`. */
  match?: string | readonly string[] | Record<string, string>
}

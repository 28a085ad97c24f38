import type { StageOptions } from './options.js'

export interface DistinctOptions extends StageOptions {
  /** Remembers only the keys of the last so many rows that it passed. An endless source needs it. */
  size?: number
}

export interface SortOptions extends StageOptions {
  /** Ranks null below or above every value. The default is `last`, so `DESC` puts nulls at the top. */
  nullOrder?: 'first' | 'last'
  /** The memory that rows are held in. The default is 192 MiB. */
  memoryBytes?: number
  /** A folder for the rows that do not fit. The default is the system's temporary one. */
  spillTo?: string
}

export interface AggregateOptions extends StageOptions {
  /** The columns whose values make a group. Without it, all rows are one. */
  by?: string | readonly string[]
}

import type { StageOptions } from './options.js'

export interface DistinctOptions extends StageOptions {
  /** How many keys to remember. */
  size?: number
}

export interface SortOptions extends StageOptions {
  nullOrder?: 'first' | 'last'
}

export interface AggregateOptions extends StageOptions {
  by?: string | readonly string[]
}

import type { Duration } from '../component/options.js'
import type { DatabaseOptions } from '../component/table.js'
import type { StageOptions } from './options.js'

export interface ScdOptions<Key extends string = string>
  extends StageOptions,
    Pick<DatabaseOptions, 'password' | 'ssl'> {
  /** `name` or `schema.name`. A missing one is created. A connection may give it. */
  table?: string
  /** 1 overwrites, 2 keeps every version, and 3 keeps the previous values. */
  type: 1 | 2 | 3
  /** The business key. */
  key: string | readonly string[]
  /** The columns whose changes count. By default, all the others. */
  track?: string | readonly string[]
  /** The column that says when a row came true. By default, the time of the load. */
  effectiveAt?: string
  /** The table's column for the start of a version: `valid_from` by default. */
  validFrom?: string
  /** Type 2: its column for the end, which is null while current: `valid_to` by default. */
  validTo?: string
  /** Type 2: a column that is true in the current version alone. */
  currentFlag?: string
  /** Type 3: `{ previous column: tracked column }`. By default, `previous_x` for each tracked `x`. */
  previous?: Record<string, string>
  /** A column that numbers the table's rows, and goes on with ours. */
  surrogateKey?: Key
  /** Type 2: `close` ends the current version of each key that the load lacks. */
  onMissing?: 'keep' | 'close'
  retryFor?: Duration
}

/** What `scd` adds to each row. */
export type ScdColumns<Key extends string = never> = Record<Key, number | bigint> & {
  _change: 'inserted' | 'updated' | 'unchanged'
}

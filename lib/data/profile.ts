import type { DateOrder, DeclarableType } from './types.js'

/** A number, unless a float would change it; then its digits. Dates are in ISO 8601. */
export type Figure = number | string

/** What `profile` puts in its stage's report. */
export interface Profile {
  rows: number
  columns: ColumnProfile[]
}

/** A figure that a column's type does not have, or that takes a value where there is none, is null. */
export interface ColumnProfile {
  name: string
  type: DeclarableType
  /** Values that are neither null nor blank. */
  count: number
  nullCount: number
  nullPercentage: number
  distinctCount: number
  /** There were too many different values to count. `commonest` then knows only those that came early. */
  distinctIsEstimate: boolean
  min: Figure | null
  max: Figure | null
  average: number | null
  sum: Figure | null
  minLength: number | null
  maxLength: number | null
  averageLength: number | null
  commonest: { value: string; count: number }[]
  /** Bins of one width. Each runs up to, but does not include, `to`. */
  histogram: { from: Figure; to: Figure; count: number }[] | null
  /** Values that are not of the type. They are left out of `min`, `max`, `average`, `sum` and `histogram`. */
  misfitCount: number
  misfitExample?: string
  /** The options that it takes to read the column as its type. */
  decimal?: ','
  dateOrder?: DateOrder
  /** Why a column that looks like numbers or dates is text. */
  note?: string
}

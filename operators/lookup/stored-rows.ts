import type { Type } from '../../lib/data/types.js'

export const PAGE_BITS = 12
export const PAGE_ROWS = 1 << PAGE_BITS

/** Stored rows are numbered from 1. Number 0 is null in every column, and is what a miss gets. */
export const NO_ROW = 0

/** The line of a row from a topic, which has none. */
export const NO_LINE = 0

/** What follows a null cell, where any other has a comma. */
export const AFTER_NULL = 0

export interface Cells {
  bytes: Uint8Array
  /** Where each cell starts, row after row. */
  starts: Int32Array
}

export interface Page extends Cells {
  view: DataView
  lines: Int32Array
}

/** The rows of a reference, as plain data. Pages keep memory close to the size of the cells, with nothing to regrow. */
export interface StoredRows {
  types: readonly Type[]
  pages: Page[]
  /** For a small reference that no longer changes: all its pages as one. */
  whole?: Cells
  /** With `whole`: each row's first twin in the returned columns. */
  twins?: Int32Array
  /** The next row's number. */
  count: number
  /** The first row from each input. */
  sources: { row: number; name: string }[]
  /** By column and then by row: values that only the main thread can have. */
  kept: Map<number, Map<number, unknown>>
}

/** Some neighbouring columns. */
export interface Slice {
  from: number
  count: number
}

export const sourceOf = ({ sources }: StoredRows, row: number): string =>
  sources.findLast((each) => each.row <= row)?.name ?? ''

export const storedLineOf = ({ pages }: StoredRows, row: number): number =>
  pages[row >> PAGE_BITS].lines[row % PAGE_ROWS]

export function placeOf(stored: StoredRows, row: number): string {
  const line = storedLineOf(stored, row)
  return line === NO_LINE ? sourceOf(stored, row) : `${sourceOf(stored, row)}:${line}`
}

// Checking a record passes over the objects inside it. Where their members lie is kept, so that no field is looked for.

import type { Cell } from './cell.js'
import { OPEN_BRACE } from './json-scan.js'
import { listLength, MEMBER, type Shape, shapeOf } from './json-shape.js'
import { allocate } from './scratch.js'
import type { Rows, Spans } from './vector.js'

/**
 * The members of a vector's objects, as `shape.index` lists them from `row * stride + offset`. A row's list holds only
 * if the table reaches that far, and it starts with `~start` of the row's cell.
 */
export interface Listing {
  shape: Shape
  table: Int32Array
  stride: number
  offset: number
}

/** Fewer cells than this are done before code could be made for their shape. */
const WORTH_A_SHAPE = 128
/** The most places of a table for each byte that it describes. */
const PLACES_A_BYTE = 1

/** Kept beside the vectors, so that a copy with other rows or bytes has none. */
const listings = new WeakMap<Spans, Listing>()

/** A table for about so many rows of `bytes`. Rows that it has no room for are listed in the place of the first. */
export function newTable(stride: number, rows: number, bytes: number): Int32Array {
  return allocate(Int32Array, stride * Math.ceil(Math.min(rows, (PLACES_A_BYTE * bytes) / stride))).fill(0)
}

export function placeOf(row: number, stride: number, table: Int32Array): number {
  return row * stride < table.length ? Math.imul(row, stride) : 0
}

/** Notes that a vector holds one member of some objects, whose inner members `outer` places. */
export function listInner(spans: Spans, outer: Listing, member: number): void {
  const inner = outer.shape.inner[member]
  if (inner) listings.set(spans, { ...outer, shape: inner.shape, offset: outer.offset + inner.offset })
}

/** The listing that came with a vector, or else a new one, if its first objects are alike. */
export function listingOf(spans: Spans, cell: Cell, rows: Rows, size: number): Listing | undefined {
  if (listings.has(spans) || rows.length < WORTH_A_SHAPE) return listings.get(spans)
  const starts: number[] = []
  for (let i = 0; i < rows.length && starts.length < 2; i++) {
    if (cell.seek(rows[i]) && !cell.quoted && cell.bytes[cell.start] === OPEN_BRACE) starts.push(cell.start)
  }
  const shape = starts.length < 2 ? undefined : shapeOf(cell.bytes, starts, 1)
  if (!shape) return undefined
  const stride = listLength(shape)
  const listing = { shape, table: newTable(stride, size, cell.bytes.length), stride, offset: 0 }
  listAll(listing, cell, rows)
  return listing
}

function listAll({ shape, table, stride }: Listing, cell: Cell, rows: Rows): void {
  const ownLength = MEMBER * shape.keys.length
  for (let i = 0; i < rows.length; i++) {
    if (!cell.seek(rows[i]) || cell.quoted) continue
    const at = placeOf(rows[i], stride, table)
    if (shape.index(cell.bytes, cell.view, cell.start, cell.end, 0, table, at, table, at + ownLength) >= 0) {
      table[at] = ~cell.start
    }
  }
}

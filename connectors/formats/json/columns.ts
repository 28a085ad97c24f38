import { listInner } from '../../../lib/data/json-listing.js'
import { MEMBER } from '../../../lib/data/json-shape.js'
import { allocate, borrow } from '../../../lib/data/scratch.js'
import type { JsonShape, Spans } from '../../../lib/data/vector.js'
import type { MemberIndex } from './member-index.js'

/** Up to this many cells, absent ones included, every column has a place for every row. */
const MOST_DENSE_CELLS = 1 << 19
/** In a wider batch, a key that fewer than one row in this many has lists its rows instead. */
const RARE = 16

/** Counts how often each key was seen, and lists in `order` those that valid records have, as they were first seen. */
function countKeys(members: Int32Array, length: number, counts: Int32Array, order: number[]): void {
  for (let at = 0; at < length; at += MEMBER) if (counts[members[at]]++ === 0) order.push(members[at])
}

/** Where each key's cells go. */
interface Table {
  bounds: Int32Array
  offsets: Int32Array
  /** For rare keys: their rows, in step with the pairs of `bounds`, and how many there are so far. Else -1. */
  rows: Int32Array
  listed: Int32Array
}

/** A later member with the same key overwrites an earlier one, as in `JSON.parse`. */
function fill({ bounds, offsets, rows, listed }: Table, members: Int32Array, rowEnds: Int32Array): void {
  for (let row = 0, at = 0; row < rowEnds.length; row++) {
    for (const end = rowEnds[row]; at < end; at = (at + MEMBER) | 0) {
      const key = members[at]
      let slot = row
      if (listed[key] >= 0) {
        const first = offsets[key] >> 1
        if (listed[key] === 0 || rows[first + listed[key]] !== row) rows[first + ++listed[key]] = row
        slot = listed[key]
      }
      const cell = (offsets[key] + (slot << 1)) | 0
      bounds[cell] = members[(at + 1) | 0]
      bounds[(cell + 1) | 0] = members[(at + 2) | 0]
    }
  }
}

type Placed = Pick<Spans, 'bounds' | 'stride' | 'offset' | 'sparse'> & { key: number }

/** Copies each key's cells to a stretch of their own. */
function scattered(index: MemberIndex, rowEnds: Int32Array): Placed[] {
  const size = rowEnds.length
  const counts = new Int32Array(index.names.length)
  const order: number[] = []
  countKeys(index.members, index.length, counts, order)
  const isWide = order.length * size > MOST_DENSE_CELLS
  const offsets = new Int32Array(counts.length)
  const listed = new Int32Array(counts.length).fill(-1)
  let cells = 0
  for (const key of order) {
    if (isWide && counts[key] * RARE < size) listed[key] = 0
    offsets[key] = 2 * cells
    cells += listed[key] < 0 ? size : counts[key] + 1
  }
  const bounds = allocate(Int32Array, 2 * cells).fill(0)
  const rows = allocate(Int32Array, isWide ? cells : 0)
  fill({ bounds, offsets, rows, listed }, index.members, rowEnds)
  return order.map((key) => {
    const first = offsets[key] / 2 + 1
    const sparse = listed[key] < 0 ? undefined : rows.subarray(first, first + listed[key])
    return { key, bounds, stride: 2, offset: offsets[key], sparse }
  })
}

function risesBy(rowEnds: Int32Array, stride: number): boolean {
  for (let row = 0; row < rowEnds.length; row++) if (rowEnds[row] !== (row + 1) * stride) return false
  return true
}

/** Where every record has the same keys in the same order, the members are a table already. */
function inPlace({ members, length, names, guessedAll }: MemberIndex, rowEnds: Int32Array): Placed[] | undefined {
  const stride = MEMBER * (names.length - 1)
  const keys = Array.from({ length: names.length - 1 }, (_, column) => members[MEMBER * column])
  const isTable =
    guessedAll && length > 0 && keys.every((key, column) => key === column + 1) && risesBy(rowEnds, stride)
  if (!isTable) return undefined
  const bounds = borrow(members, length)
  return keys.map((key, column) => ({ key, bounds, stride, offset: MEMBER * column + 1, sparse: undefined }))
}

/** One vector for each key. `rowEnds` gives the index's length after each row. */
export function columnsOf(index: MemberIndex, rowEnds: Int32Array) {
  const { bytes, names, listing, isOneLine } = index
  const placed = inPlace(index, rowEnds) ?? scattered(index, rowEnds)
  const json: JsonShape = { keys: placed.length, oneLine: isOneLine }
  const columns = new Map<string, Spans>()
  for (const { key, bounds, stride, offset, sparse } of placed) {
    const spans: Spans = {
      kind: 'spans',
      type: 'json',
      syntax: 'json',
      bytes,
      bounds,
      stride,
      offset,
      delimiter: 0,
      nulls: undefined,
      notation: undefined,
      field: { key: names[key], of: json },
      sparse,
    }
    columns.set(names[key], spans)
    if (listing) listInner(spans, listing, key - 1)
  }
  return { columns, json }
}

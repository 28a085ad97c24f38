import { Cell } from './cell.js'
import { bufferOf } from './convert.js'
import { type Listing, listInner, listingOf, placeOf } from './json-listing.js'
import { MemberCursor } from './json-members.js'
import { BACKSLASH, OPEN_BRACE, OPEN_BRACKET, stringAt } from './json-scan.js'
import { MEMBER } from './json-shape.js'
import { foldName } from './names.js'
import { firstPresent } from './presence.js'
import { jsReader } from './read.js'
import { branchesOf } from './rows.js'
import { allocate } from './scratch.js'
import { type Rows, repeated, type Spans, type Vector, valuesOf } from './vector.js'

/**
 * One field of each cell of a json vector, or one item if the cell is an array and `name` an index from 0. Names
 * match in any letter case, and an exact match wins. A cell with no such field gives null.
 */
export function fieldOf(vector: Vector, name: string, rows: Rows, size: number): Vector {
  if (vector.kind === 'spans' && vector.syntax === 'json') return fieldOfSpans(vector, name, rows, size)
  if (vector.kind === 'choice') {
    const picks = allocate(Uint16Array, size).fill(0)
    const options = branchesOf(vector, rows).map((branch, pick) => {
      for (const row of branch.rows) picks[row] = pick
      return fieldOf(branch.vector, name, branch.rows, size)
    })
    if (options.length > 0) return { kind: 'choice', type: 'json', picks, options }
  }
  const readCell = jsReader(vector)
  const folded = foldName(name)
  const field = valuesOf('json', new Array(size))
  for (let i = 0; i < rows.length; i++) field.values[rows[i]] = fieldIn(readCell(rows[i]), name, folded) ?? null
  return field
}

/** The same for one value, with `undefined` for a field that it lacks. */
export function fieldIn(cell: unknown, name: string, folded: string): unknown {
  if (typeof cell !== 'object' || cell === null) return undefined
  const fields = (cell instanceof Map ? Object.fromEntries(cell) : cell) as Record<string, unknown>
  if (Object.prototype.propertyIsEnumerable.call(fields, name)) return fields[name]
  const key = Object.keys(fields).find((key) => foldName(key) === folded)
  return key === undefined ? undefined : fields[key]
}

/** Finds where the fields lie, and decodes nothing but the keys that might be `name` in another spelling. */
function fieldOfSpans(spans: Spans, name: string, rows: Rows, size: number): Vector {
  const cell = new Cell(spans)
  const bounds = allocate(Int32Array, 2 * size).fill(0)
  const field: Spans = { ...spans, type: 'json', bounds, stride: 2, offset: 0, field: undefined, sparse: undefined }
  const listing = listingOf(spans, cell, rows, size)
  const keys = listing?.shape.keys ?? []
  const member = keys.includes(name) ? keys.indexOf(name) : keys.map(foldName).indexOf(foldName(name))
  const found = new FieldFinder(cell, name).findAll(rows, bounds, member < 0 ? undefined : listing, member)
  if (listing) listInner(field, { ...listing, offset: listing.offset + MEMBER * keys.length }, member)
  return found === rows.length ? field : firstPresent([field, repeated('json', null, size)], rows, size)
}

const unlisted = { table: new Int32Array(1), stride: 0, offset: 0 }

/** It walks through JSON that is known to be valid. */
class FieldFinder {
  private readonly exact: Uint8Array
  private readonly folded: string
  private readonly index: number
  private readonly buffer: Buffer
  private readonly member: MemberCursor

  constructor(
    private readonly cell: Cell,
    private readonly name: string,
  ) {
    this.exact = new Uint8Array(Buffer.from(JSON.stringify(name)))
    this.folded = foldName(name)
    this.index = /^(0|[1-9]\d*)$/.test(name) ? Number(name) : -1
    this.buffer = bufferOf(cell.bytes)
    this.member = new MemberCursor(cell.bytes, cell.view)
  }

  /** Gives how many of the rows have the field. In those that are listed, it is the member in place `member`. */
  findAll(rows: Rows, bounds: Int32Array, listing: Listing | undefined, member: number): number {
    const { cell } = this
    const { table, stride, offset } = listing ?? unlisted
    let found = 0
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i]
      if (!cell.seek(row) || cell.quoted) continue
      const list = placeOf(row, stride, table) + offset
      if (table[list] === ~cell.start) {
        bounds[2 * row] = table[list + MEMBER * member + 1]
        bounds[2 * row + 1] = table[list + MEMBER * member + 2]
      } else this.find(row, bounds)
      found += +(bounds[2 * row + 1] > 0)
    }
    return found
  }

  private find(row: number, bounds: Int32Array): void {
    const { member } = this
    const { bytes, start } = this.cell
    if (bytes[start] !== OPEN_BRACE && bytes[start] !== OPEN_BRACKET) return
    let chosen: string | undefined
    for (let has = member.first(start), item = 0; has; has = member.next(), item++) {
      let matches = item === this.index
      if (member.isObject) {
        const key = this.spellingAt(member.keyStart, member.keyEnd)
        // Of a repeated key the last counts, as in `JSON.parse`.
        matches = key !== undefined && (chosen === undefined || key === chosen || key === this.name)
        if (matches) chosen = key
      }
      if (matches) {
        bounds[2 * row] = member.start - 1
        bounds[2 * row + 1] = member.end
      }
    }
  }

  /** The key between two quotes, if it is the name in any letter case. */
  private spellingAt(start: number, end: number): string | undefined {
    const { exact, folded } = this
    const { bytes } = this.cell
    let isExact = end - start === exact.length
    let isAlike = end - start - 2 === folded.length
    let isPlain = true
    for (let i = 1; i < end - start - 1; i++) {
      const byte = bytes[start + i]
      isExact &&= byte === exact[i]
      isAlike &&= (byte | 0x20) === (folded.charCodeAt(i - 1) | 0x20)
      isPlain &&= byte > 0x20 && byte < 0x80 && byte !== BACKSLASH
    }
    if (isExact) return this.name
    if (isPlain && !isAlike) return undefined
    const key = stringAt(this.buffer, start, end)
    return foldName(key) === folded ? key : undefined
  }
}

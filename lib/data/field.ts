import { Cell } from './cell.js'
import { bufferOf } from './convert.js'
import {
  BACKSLASH,
  OPEN_BRACE,
  OPEN_BRACKET,
  skipColon,
  skipSpace,
  skipString,
  skipValue,
  stringAt,
} from './json-scan.js'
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

function fieldIn(cell: unknown, name: string, folded: string): unknown {
  if (typeof cell !== 'object' || cell === null) return null
  const fields = (cell instanceof Map ? Object.fromEntries(cell) : cell) as Record<string, unknown>
  if (Object.prototype.propertyIsEnumerable.call(fields, name)) return fields[name]
  const key = Object.keys(fields).find((key) => foldName(key) === folded)
  return key === undefined ? null : fields[key]
}

/** Finds where the fields lie, and decodes nothing but the keys that might be `name` in another spelling. */
function fieldOfSpans(spans: Spans, name: string, rows: Rows, size: number): Vector {
  const finder = new FieldFinder(new Cell(spans), name)
  const bounds = allocate(Int32Array, 2 * size).fill(0)
  const found = finder.findAll(rows, bounds)
  const field: Spans = { ...spans, type: 'json', bounds, stride: 2, offset: 0, field: undefined, sparse: undefined }
  return found === rows.length ? field : firstPresent([field, repeated('json', null, size)], rows, size)
}

/** It walks through JSON that is known to be valid. */
class FieldFinder {
  private readonly exact: Uint8Array
  private readonly folded: string
  private readonly index: number
  private readonly buffer: Buffer

  constructor(
    private readonly cell: Cell,
    private readonly name: string,
  ) {
    this.exact = new Uint8Array(Buffer.from(JSON.stringify(name)))
    this.folded = foldName(name)
    this.index = /^(0|[1-9]\d*)$/.test(name) ? Number(name) : -1
    this.buffer = bufferOf(cell.bytes)
  }

  /** Gives how many of the rows have the field. */
  findAll(rows: Rows, bounds: Int32Array): number {
    let found = 0
    for (let i = 0; i < rows.length; i++) {
      this.find(rows[i], bounds)
      found += +(bounds[2 * rows[i] + 1] > 0)
    }
    return found
  }

  private find(row: number, bounds: Int32Array): void {
    const { cell } = this
    if (!cell.seek(row) || cell.quoted) return
    const { bytes, view, end } = cell
    const isObject = bytes[cell.start] === OPEN_BRACE
    if (!isObject && bytes[cell.start] !== OPEN_BRACKET) return
    let chosen: string | undefined
    for (let at = skipSpace(bytes, cell.start + 1, end), item = 0; at < end - 1; item++) {
      let matches = item === this.index
      if (isObject) {
        const keyEnd = skipString(bytes, view, at + 1, end)
        const key = this.spellingAt(at, keyEnd)
        // Of a repeated key the last counts, as in `JSON.parse`.
        matches = key !== undefined && (chosen === undefined || key === chosen || key === this.name)
        if (matches) chosen = key
        at = skipColon(bytes, keyEnd, end)
      }
      const after = skipValue(bytes, view, at, end, 0)
      if (matches) {
        bounds[2 * row] = at - 1
        bounds[2 * row + 1] = after
      }
      at = skipSpace(bytes, skipSpace(bytes, after, end) + 1, end)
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

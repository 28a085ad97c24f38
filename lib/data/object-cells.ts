import { weighValue } from './weigh.js'

const { hasOwnProperty: isOwn } = Object.prototype

/** What a cell takes of its column, even where the object lacks the key. */
const SLOT_BYTES = 8
/** More columns than this start out empty, or one wide object would take a whole batch's room for each of its keys. */
const MOST_PRESIZED = 256

/** Copies the values of objects into an array for each key, with `undefined` where an object lacks the key. */
export class ObjectCells {
  size = 0
  private readonly columns = new Map<string, unknown[]>()
  // Objects mostly repeat the keys of the one before, which spares a look-up by name for each cell.
  private readonly lastKeys: string[] = []
  private readonly lastColumns: unknown[][] = []

  /** There may be more objects than `expected`, or fewer. */
  constructor(private readonly expected: number) {}

  /** Gives roughly the bytes that it adds, counting nested values only if they are `weighed`. */
  add(object: object, weighed: boolean): number {
    const { lastKeys, lastColumns, size } = this
    let position = 0
    let weight = 0
    for (const key in object) {
      if (!isOwn.call(object, key)) continue
      if (position === lastKeys.length || key !== lastKeys[position]) this.expectAt(position, key)
      const value: unknown = object[key as never]
      lastColumns[position++][size] = value
      if (typeof value === 'string') weight += value.length
      else if (typeof value === 'object' && weighed) weight += weighValue(value, 1)
    }
    this.size = size + 1
    return weight + SLOT_BYTES * (position + this.columns.size)
  }

  /** The arrays by key. Nothing is added after it. */
  finish(): Map<string, unknown[]> {
    for (const cells of this.columns.values()) cells.length = this.size
    return this.columns
  }

  private expectAt(position: number, key: string): void {
    const room = this.columns.size < MOST_PRESIZED ? Math.max(this.expected, this.size + 1) : 1
    // An array that starts out for numbers only would be converted at its first other value.
    const cells = this.columns.get(key) ?? new Array(room).fill(undefined)
    this.columns.set(key, cells)
    this.lastKeys[position] = key
    this.lastColumns[position] = cells
  }
}

export function cellsOfObjects(objects: readonly object[]): Map<string, unknown[]> {
  const cells = new ObjectCells(objects.length)
  for (let i = 0; i < objects.length; i++) cells.add(objects[i], false)
  return cells.finish()
}

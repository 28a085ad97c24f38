import { type Batch, noColumns } from './batch.js'
import { jsReader } from './read.js'
import { allRows } from './rows.js'
import { type Rows, type Values, valuesOf } from './vector.js'

/** A row as JavaScript sees it. */
export type Row = Record<string, unknown>

export const isRow = (value: unknown): value is Row =>
  Object.prototype.toString.call(value) === '[object Object]' && !(value instanceof Promise)

/** Turns objects into one `json` column for each key. A row's position is its place in the source, from 1. */
export function batchOfObjects(objects: readonly object[], source: string, firstLine = 1): Batch {
  const size = objects.length
  const columns = new Map<string, Values>()
  // Objects mostly repeat the keys of the one before, which spares a look-up by name for each cell.
  const lastKeys: string[] = []
  const lastColumns: unknown[][] = []
  for (let row = 0; row < size; row++) {
    const object = objects[row] as Row
    const keys = Object.keys(object)
    for (let i = 0; i < keys.length; i++) {
      if (keys[i] !== lastKeys[i]) {
        const column = columns.get(keys[i]) ?? valuesOf('json', new Array(size))
        columns.set(keys[i], column)
        lastKeys[i] = keys[i]
        lastColumns[i] = column.values
      }
      lastColumns[i][row] = object[keys[i]]
    }
  }
  const rows = allRows(size)
  const origin = { source, firstLine, lines: rows, records: { kind: 'columns', columns } } as const
  return { size, rows, columns, hidden: noColumns, origin }
}

/** Sets a field, even one named `__proto__`. */
function define(object: Row, name: string, value: unknown): void {
  if (name !== '__proto__') object[name] = value
  else Object.defineProperty(object, name, { value, enumerable: true, writable: true, configurable: true })
}

type Assemble = (names: string[], cells: unknown[][], count: number) => Row[]

const assemblers = new Map<number, Assemble>()
const MOST_GENERATED_COLUMNS = 500

/**
 * `cells.forEach((column, c) => { row[names[c]] = column[i] })` for each row, unrolled so that every store sees one
 * name and one shape. The names reach the generated code only as data.
 */
function assembler(width: number): Assemble {
  const each = (line: (c: number) => string) => Array.from({ length: width }, (_, c) => line(c)).join('\n')
  const generated =
    assemblers.get(width) ??
    (new Function(
      'names',
      'cells',
      'count',
      `${each((c) => `const name${c} = names[${c}], cells${c} = cells[${c}]`)}
      const rows = new Array(count)
      for (let i = 0; i < count; i++) {
        const row = (rows[i] = {})
        ${each((c) => `if (cells${c}[i] !== undefined) row[name${c}] = cells${c}[i]`)}
      }
      return rows`,
    ) as Assemble)
  assemblers.set(width, generated)
  return generated
}

/** The JavaScript view of some rows: an array for each column, in the order of `rows`. */
export function cellsOf(batch: Batch, rows: Rows): unknown[][] {
  return Array.from(batch.columns.values(), (vector) => {
    const readCell = jsReader(vector)
    const cells = new Array(rows.length)
    for (let i = 0; i < rows.length; i++) cells[i] = readCell(rows[i])
    return cells
  })
}

/** Builds plain objects from `cellsOf`. */
export function objectsOfCells(names: string[], cells: unknown[][], count: number): Row[] {
  if (names.length <= MOST_GENERATED_COLUMNS && !names.includes('__proto__')) {
    return assembler(names.length)(names, cells, count)
  }
  return Array.from({ length: count }, (_, i) => {
    const object: Row = {}
    for (const [c, name] of names.entries()) if (cells[c][i] !== undefined) define(object, name, cells[c][i])
    return object
  })
}

export const objectsOf = (batch: Batch, rows = batch.rows): Row[] =>
  objectsOfCells([...batch.columns.keys()], cellsOf(batch, rows), rows.length)

import { type Batch, noColumns } from './batch.js'
import { cellsOfObjects } from './object-cells.js'
import { jsReader } from './read.js'
import { allRows } from './rows.js'
import { readSpanCells } from './span-cells.js'
import { type Rows, valuesOf } from './vector.js'

/** A row as JavaScript sees it. */
export type Row = Record<string, unknown>

export const isRow = (value: unknown): value is Row =>
  (value as Row | null | undefined)?.constructor === Object ||
  (Object.prototype.toString.call(value) === '[object Object]' && !(value instanceof Promise))

export function batchOfCells(cells: Map<string, unknown[]>, size: number, source: string, firstLine: number): Batch {
  const columns = new Map(Array.from(cells, ([name, values]) => [name, valuesOf('json', values)]))
  const rows = allRows(size)
  const origin = { source, firstLine, lines: rows, records: { kind: 'columns', columns } } as const
  return { size, rows, columns, hidden: noColumns, origin }
}

/** Turns objects into one `json` column for each key. A row's position is its place in the source, from 1. */
export const batchOfObjects = (objects: readonly object[], source: string, firstLine = 1): Batch =>
  batchOfCells(cellsOfObjects(objects), objects.length, source, firstLine)

/** Sets a field, even one named `__proto__`. */
function define(object: Row, name: string, value: unknown): void {
  if (name !== '__proto__') object[name] = value
  else Object.defineProperty(object, name, { value, enumerable: true, writable: true, configurable: true })
}

type Assemble = (names: string[], cells: unknown[][], count: number) => Row[]

const assemblers = new Map<string, Assemble>()
const MOST_ASSEMBLERS = 200
const MOST_GENERATED_COLUMNS = 500

/**
 * `cells.forEach((column, c) => { row[names[c]] = column[i] })` for each row, unrolled so that every store sees one
 * name and one shape. The names reach the generated code only as data.
 */
function generateAssembler(width: number): Assemble {
  const each = (line: (c: number) => string) => Array.from({ length: width }, (_, c) => line(c)).join('\n')
  // The number keeps V8 from sharing what it learns between assemblers with the same source.
  const source = `// ${assemblers.size}
    ${each((c) => `const name${c} = names[${c}], cells${c} = cells[${c}]`)}
    const rows = new Array(count)
    for (let i = 0; i < count; i++) {
      const row = (rows[i] = {})
      ${each((c) => `if (cells${c}[i] !== undefined) row[name${c}] = cells${c}[i]`)}
    }
    return rows`
  return new Function('names', 'cells', 'count', source) as Assemble
}

function assemblerFor(names: string[]): Assemble | undefined {
  if (names.length > MOST_GENERATED_COLUMNS || names.includes('__proto__')) return undefined
  const key = JSON.stringify(names)
  if (!assemblers.has(key) && assemblers.size < MOST_ASSEMBLERS) assemblers.set(key, generateAssembler(names.length))
  return assemblers.get(key)
}

function pickValues(values: unknown[], rows: Rows, cells: unknown[]): void {
  for (let i = 0; i < rows.length; i++) cells[i] = values[rows[i]]
}

/** The JavaScript view of some rows: an array for each column, in the order of `rows`. */
export function cellsOf(batch: Batch, rows: Rows): unknown[][] {
  return Array.from(batch.columns.values(), (vector) => {
    const cells = new Array(rows.length)
    if (vector.kind === 'spans') readSpanCells(vector, rows, cells)
    else if (vector.kind === 'values' && vector.type !== 'bytes') pickValues(vector.values, rows, cells)
    else {
      const readCell = jsReader(vector)
      for (let i = 0; i < rows.length; i++) cells[i] = readCell(rows[i])
    }
    return cells
  })
}

/** Builds plain objects from `cellsOf`. */
export function objectsOfCells(names: string[], cells: unknown[][], count: number): Row[] {
  const assemble = assemblerFor(names)
  if (assemble) return assemble(names, cells, count)
  return Array.from({ length: count }, (_, i) => {
    const object: Row = {}
    for (const [c, name] of names.entries()) if (cells[c][i] !== undefined) define(object, name, cells[c][i])
    return object
  })
}

export const objectsOf = (batch: Batch, rows = batch.rows): Row[] =>
  objectsOfCells([...batch.columns.keys()], cellsOf(batch, rows), rows.length)

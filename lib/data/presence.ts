import type { Batch } from './batch.js'
import { Cell } from './cell.js'
import { allocate } from './scratch.js'
import { listedRows, slotOf } from './sparse.js'
import type { Rows, Vector } from './vector.js'

/** Tells whether a row's record had the field at all. Only objects and JSON records can lack one. */
export function presenceOf(vector: Vector): (row: number) => boolean {
  if (vector.kind === 'values') return (row) => vector.values[row] !== undefined
  if (vector.kind === 'choice') {
    const options = vector.options.map(presenceOf)
    return (row) => options[vector.picks[row]](row)
  }
  if (vector.kind === 'numbers' || vector.syntax === 'csv') return () => true
  const cell = new Cell(vector)
  return (row) => cell.seek(row) || cell.start < cell.end
}

/** A batch's columns, each with the first of its rows that has it, and in that order. */
export function firstAppearances({ columns, rows }: Batch): { name: string; row: number }[] {
  const firsts = [...columns].flatMap(([name, vector]) => {
    const row = listedRows(vector)?.find((listed) => slotOf(rows, listed) > 0) ?? denseFirst(vector, rows)
    return row === undefined ? [] : [{ name, row }]
  })
  return firsts.sort((a, b) => a.row - b.row)
}

const denseFirst = (vector: Vector, rows: Rows) => (listedRows(vector) ? undefined : rows.find(presenceOf(vector)))

function pickPresent(tests: ((row: number) => boolean)[], rows: Rows, picks: Uint16Array): void {
  for (let i = 0; i < rows.length; i++) {
    let pick = 0
    while (pick < tests.length && !tests[pick](rows[i])) pick++
    picks[rows[i]] = pick < tests.length ? pick : 0
  }
}

/** Gives each row the cell of the first vector that has one. */
export function firstPresent(options: Vector[], rows: Rows, size: number): Vector {
  const tests = options.map(presenceOf)
  const picks = allocate(Uint16Array, size)
  pickPresent(tests, rows, picks)
  return { kind: 'choice', type: 'json', picks, options }
}

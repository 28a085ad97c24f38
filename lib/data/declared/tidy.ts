// What happens to a declared column's text before it is read as its type: trimming, null markers and defaults.

import { hasAt } from '../arrays.js'
import { Cell } from '../cell.js'
import { utf8 } from '../mask/pattern.js'
import { branchesOf } from '../rows.js'
import { allocate } from '../scratch.js'
import { type Rows, type Spans, type Values, type Vector, valuesOf } from '../vector.js'
import type { Declared } from './declared.js'

const isSpace = (byte: number) => byte === 0x20 || byte === 0x09

/** `blank` is what an empty or null cell becomes, if not itself. */
export function tidier({ trim = 'none', nullValues = [] }: Declared, blank: string | undefined) {
  const [trimsLeft, trimsRight] = [trim === 'left' || trim === 'both', trim === 'right' || trim === 'both']
  const markers = nullValues.map(utf8)

  function tidyText(given: string | null): string | null {
    let [start, end] = [0, given?.length ?? 0]
    while (given && trimsLeft && start < end && isSpace(given.charCodeAt(start))) start++
    while (given && trimsRight && start < end && isSpace(given.charCodeAt(end - 1))) end--
    const text = given?.slice(start, end) ?? null
    const kept = text !== null && nullValues.includes(text) ? null : text
    return kept || (blank ?? kept)
  }

  /** Narrows the bounds of bare CSV cells. Marks in `picks` the cells that need more, and gives whether any changed. */
  function tidyBounds(cell: Cell, rows: Rows, tidied: Spans, picks: Uint16Array): boolean {
    const { bytes } = cell
    const { bounds, nulls } = tidied as Spans & { nulls: Uint8Array }
    let changed = false
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i]
      let isNull = !cell.seek(row)
      let { start, end } = cell
      while (trimsLeft && start < end && isSpace(bytes[start])) start++
      while (trimsRight && start < end && isSpace(bytes[end - 1])) end--
      const isTrimmed = end - start < cell.end - cell.start
      for (let m = 0; m < markers.length; m++) {
        if (markers[m].length === end - start && hasAt(bytes, start, markers[m])) isNull = changed = true
      }
      const quotes = cell.quoted ? 1 : 0
      bounds[2 * row] = start - quotes - 1
      bounds[2 * row + 1] = end + quotes
      nulls[row] = isNull ? 1 : 0
      if ((isTrimmed && cell.quoted) || (blank !== undefined && (isNull || start === end))) picks[row] = 1
      changed ||= isTrimmed || picks[row] === 1
    }
    return changed
  }

  function tidySpans(spans: Spans, rows: Rows, size: number): Vector {
    const cell = new Cell(spans)
    const picks = allocate(Uint16Array, size).fill(0)
    let kept = spans
    if (spans.syntax === 'csv') {
      const nulls = allocate(Uint8Array, size).fill(0)
      kept = {
        ...spans,
        bounds: allocate(Int32Array, 2 * size).fill(0),
        stride: 2,
        offset: 0,
        nulls,
        sparse: undefined,
      }
      if (!tidyBounds(cell, rows, kept, picks)) return spans
      if (!picks.includes(1)) return kept
    } else for (const row of rows) picks[row] = +(!cell.seek(row) || cell.quoted || nullValues.includes(cell.text()))
    const texts: Values = { ...valuesOf(spans.type, new Array(size)), notation: spans.notation }
    for (const row of rows) if (picks[row]) texts.values[row] = tidyText(cell.seek(row) ? cell.text() : null)
    return { kind: 'choice', type: spans.type, picks, options: [kept, texts] }
  }

  function tidy(vector: Vector, rows: Rows, size: number): Vector {
    if (vector.kind === 'spans') return tidySpans(vector, rows, size)
    if (vector.kind === 'numbers') return vector
    if (vector.kind === 'choice') {
      const tidied = new Map(branchesOf(vector, rows).map((each) => [each.vector, tidy(each.vector, each.rows, size)]))
      return { ...vector, options: vector.options.map((option) => tidied.get(option) ?? option) }
    }
    const values = new Array(size)
    for (const row of rows) {
      const value = vector.values[row] ?? null
      values[row] = value === null || typeof value === 'string' ? tidyText(value) : value
    }
    return { ...vector, values }
  }

  return trim === 'none' && markers.length === 0 && blank === undefined ? (vector: Vector) => vector : tidy
}

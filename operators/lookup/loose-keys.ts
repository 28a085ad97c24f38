// JSON and JavaScript values have no declared type, so their keys are first matched by their text. A number, a date or
// a bool among them must also match text that spells it another way, while two texts match only if they are the same.

import { Fault } from '../../lib/component/errors.js'
import { encodeKeys } from '../../lib/data/keys/key.js'
import { ABSENT } from '../../lib/data/keys/key-table.js'
import { Problem } from '../../lib/data/problem.js'
import { allRows } from '../../lib/data/rows.js'
import { withScratch } from '../../lib/data/scratch.js'
import { type Rows, type Vector, valuesOf } from '../../lib/data/vector.js'
import { keyReader, meaningOf, type Part } from './key-parts.js'
import type { Layout } from './layout.js'
import { type Matching, type RowIndex, readStored } from './row-index.js'
import { PAGE_ROWS } from './stored-rows.js'
import type { Wanted } from './supply.js'

function refuseDate({ text, isText }: Part, name: string): void {
  if (isText || !/^\d{4}-\d\d-\d\d/.test(text)) return
  const hint = `Declare ${name} as date or timestamp in columns, or make ours text.`
  throw new Fault(`cannot match the date ${text} with ${name} (text)`, { hint, path: ['match'] })
}

/** Finds the rows of one index whose keys have the same values as ours, in other spellings. */
export class LooseKeys {
  /** The stored rows that are not spelled as their meaning is, by that meaning. */
  private readonly respelled = new Map<string, number[]>()
  /** For each part: whether a stored cell is not text, and a stored text that reads two ways. */
  private readonly hasValues: boolean[] = []
  private readonly doubts: Problem[] = []
  private studiedRows = 1

  constructor(
    private readonly index: RowIndex,
    private readonly layout: Layout,
    private readonly matching: Matching,
  ) {}

  /** Gives the stored rows, in order, of each of `rows` that has any although its key has no id. */
  rescue({ keys, vectors }: Wanted, rows: Rows, ids: Int32Array): Map<number, number[]> {
    const rescued = new Map<number, number[]>()
    if (!this.matching.key.some(({ isLoose }) => isLoose)) return rescued
    const missed = rows.filter((row) => ids[row] === ABSENT && !keys.nulls[row])
    if (missed.length === 0) return rescued
    const keyOf = keyReader(vectors, missed, ids.length)
    const known = new Map<string, number[]>()
    for (const row of missed) {
      const ours = keyOf(row)
      const signature = ours.map(({ text, isText }) => `${+isText}${text.length} ${text}`).join('')
      const found = known.get(signature) ?? this.rowsLike(ours)
      known.set(signature, found)
      if (found.length > 0) rescued.set(row, found)
    }
    return rescued
  }

  private rowsLike(ours: Part[]): number[] {
    const { index, layout, matching } = this
    const loose = ours.flatMap((_, part) => (matching.key[part].isLoose ? [part] : []))
    const mayHaveValues = loose.some((part) => layout.columns[layout.key.from + part].type === 'json')
    if (layout.isTable && !mayHaveValues) for (const part of loose) refuseDate(ours[part], matching.key[part].name)
    if ((layout.isTable || loose.every((part) => ours[part].isText)) && !mayHaveValues) return []
    this.study()
    if (loose.every((part) => ours[part].isText && !this.hasValues[part])) return []

    const meanings = ours.map((cell, part) => {
      const meaning = loose.includes(part) ? meaningOf(cell) : cell.text
      const doubt = cell.isText ? this.hasValues[part] && meaning instanceof Problem && meaning : this.doubts[part]
      if (!doubt) return meaning instanceof Problem ? cell.text : meaning
      const hint = 'Declare the type of that column in columns.'
      throw new Fault(`key ${matching.key[part].name}: ${doubt.message}`, { hint, path: ['match'] })
    })
    const candidates = new Set(this.respelled.get(JSON.stringify(meanings)))
    if (meanings.some((meaning, part) => meaning !== ours[part].text)) {
      const vectors = meanings.map((meaning) => valuesOf('text', [meaning]))
      const [id] = index.table.find(encodeKeys(vectors, allRows(1), 1), allRows(1))
      for (const row of index.rowsOf(id)) candidates.add(row)
    }
    if (candidates.size === 0) return []
    const picked = Int32Array.from(candidates).filter(index.isCurrent).sort()
    const keyOf = this.storedKeys(picked, allRows(picked.length))
    const agrees = (theirs: Part, part: number) =>
      !theirs.isText || !ours[part].isText || theirs.text === ours[part].text
    return Array.from(picked).filter((_, i) => keyOf(i).every(agrees))
  }

  /** Goes through the stored rows that are new since the last time. */
  private study(): void {
    const { count } = this.index.stored
    for (; this.studiedRows < count; this.studiedRows = Math.min(this.studiedRows + PAGE_ROWS, count)) {
      const picked = allRows(Math.min(PAGE_ROWS, count - this.studiedRows)).map((row) => this.studiedRows + row)
      withScratch(() => {
        const all = allRows(picked.length)
        const { nulls } = encodeKeys(this.storedCells(picked, all), all, picked.length)
        const rows = all.filter((row) => !nulls[row])
        const keyOf = this.storedKeys(picked, rows)
        for (const row of rows) this.note(picked[row], keyOf(row))
      })
    }
  }

  private note(row: number, key: Part[]): void {
    const meanings = key.map((cell, part) => {
      if (!this.matching.key[part].isLoose) return cell.text
      this.hasValues[part] ||= !cell.isText
      const meaning = meaningOf(cell)
      if (!(meaning instanceof Problem)) return meaning
      this.doubts[part] ??= meaning
      return cell.text
    })
    if (meanings.every((meaning, part) => meaning === key[part].text)) return
    const signature = JSON.stringify(meanings)
    if (!this.respelled.get(signature)?.push(row)) this.respelled.set(signature, [row])
  }

  private storedCells(picked: Int32Array, rows: Rows): Vector[] {
    return readStored(this.index.stored, this.layout.key, this.matching.key, picked, rows)
  }

  private storedKeys(picked: Int32Array, rows: Rows): (row: number) => Part[] {
    return keyReader(this.storedCells(picked, rows), rows, picked.length)
  }
}

import { Fault } from '../../lib/component/errors.js'
import type { Column, Schema } from '../../lib/component/schema.js'
import type { Profile } from '../../lib/data/profile.js'
import { choose, dateOrderOf } from './choice.js'
import type { ColumnDigest } from './digest.js'
import { profileOf } from './figures.js'
import { Frequencies } from './frequencies.js'
import { mergeReadings, noReadings } from './readings.js'
import { mergeTexts, type Texts } from './texts.js'

/** Records that use their data as keys would otherwise take memory without end. */
const MOST_COLUMNS = 20_000

type Named = Pick<Column, 'name' | 'type'>

export interface Digest {
  rows: number
  columns: (Named & { found: ColumnDigest | undefined })[]
}

class ColumnTotals {
  readonly frequencies = new Frequencies()
  readings = noReadings()
  texts?: Texts
  kinds = 0

  constructor(readonly type: Column['type']) {}

  add({ values, counts, texts, readings, kinds }: ColumnDigest): void {
    this.frequencies.add(values, counts)
    this.readings = mergeReadings(this.readings, readings)
    this.texts = this.texts ? mergeTexts(this.texts, texts) : texts
    this.kinds |= kinds
  }
}

/** Adds up digests, in the order of their rows. */
export class Profiler {
  private rows = 0
  private readonly totals = new Map<string, ColumnTotals>()

  add({ rows, columns }: Digest): void {
    this.rows += rows
    for (const column of columns) {
      const totals = this.totalsOf(column)
      if (column.found) totals.add(column.found)
    }
  }

  /** `known` are the columns to list even if no row has had them. */
  profile(known: readonly Named[], told: Schema['notation'] = {}): Profile {
    for (const column of known) this.totalsOf(column)
    const { rows } = this
    const orders = new Set([...this.totals.values()].flatMap(({ readings }) => dateOrderOf(readings) ?? []))
    const [elsewhere] = orders.size === 1 ? orders : []
    const columns = Array.from(this.totals, ([name, { type, kinds, readings, texts, frequencies }]) => {
      const choice = choose({ type, kinds, readings, count: texts?.count ?? 0 }, told, elsewhere)
      return profileOf({ name, rows, texts, frequencies, word: readings.word }, choice)
    })
    return { rows, columns }
  }

  private totalsOf({ name, type }: Named): ColumnTotals {
    const totals = this.totals.get(name) ?? new ColumnTotals(type)
    if (this.totals.set(name, totals).size <= MOST_COLUMNS) return totals
    throw new Fault(`the rows have more than ${MOST_COLUMNS} columns`, { hint: 'Name those that are to be profiled.' })
  }
}

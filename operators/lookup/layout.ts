import { Fault } from '../../lib/component/errors.js'
import { badReferenceRow, type OpenReference } from '../../lib/component/host.js'
import { type Column, namesOf } from '../../lib/component/schema.js'
import { type Batch, lineOf } from '../../lib/data/batch.js'
import { namesMatching, suggestName } from '../../lib/data/names.js'
import { firstAppearances } from '../../lib/data/presence.js'
import { read } from '../../lib/data/read.js'
import type { Vector } from '../../lib/data/vector.js'
import type { Options } from './options.js'
import type { Incoming } from './row-store.js'
import { NO_LINE, type Slice } from './stored-rows.js'

/** Records may use ids as keys, and memory must stay flat even so. */
const MOST_NAMES = 10_000

/** Which of the reference's columns are stored, and what for. It is plain data. */
export interface Layout {
  columns: Column[]
  /** Our names for the returned ones. */
  names: string[]
  returned: Slice
  key: Slice
  /** The low and the high end, or nothing. */
  range: Slice
  /** What tells that one row of an endless reference replaces another, or nothing. */
  identity: Slice
  /** Its text is only ever found as it is spelled, so that all the cache modes agree. */
  isTable: boolean
}

export const columnsIn = ({ columns }: Layout, { from, count }: Slice): Column[] => columns.slice(from, from + count)

export async function layoutOf(options: Options, reference: OpenReference): Promise<Layout> {
  const { match, between } = options
  if (match.length === 0 && !between) {
    throw new Fault('lookup has nothing to match on', { hint: 'Name the key in match, or a range in between.' })
  }
  const columns: Column[] = []
  function add(option: string, names: string[]): Slice {
    try {
      const from = columns.length
      return { from, count: columns.push(...names.map((name) => reference.column(name).column)) - from }
    } catch (thrown) {
      const { message, details } = Fault.of(thrown)
      throw new Fault(`the reference: ${message}`, { ...details, path: [option] })
    }
  }
  const returned = options.return ?? (await allButKey(options, reference))
  const { hidden = [], openAt } = reference.schema
  const hasIdentity = openAt || [...hidden, ...reference.schema.columns].some(({ name }) => name === '_key')
  const theirs = (pairs: Options['match']) => pairs.map((pair) => pair.theirs)
  return {
    columns,
    names: returned.map(({ ours }) => ours),
    returned: add('return', theirs(returned)),
    key: add('match', theirs(match)),
    range: add('between', between ? [between.low, between.high] : []),
    identity: add('lookup', reference.endless && hasIdentity ? ['_key'] : []),
    isTable: reference.fetch !== undefined,
  }
}

async function allButKey({ match, lookup }: Options, reference: OpenReference): Promise<Options['match']> {
  const names = new Set(namesOf(reference.schema))
  if (reference.schema.openAt) {
    const hint = 'List the columns to add in return.'
    if (!reference.rereadable || typeof lookup.value === 'function') {
      throw new Fault('the columns of this reference are not known ahead', { hint })
    }
    for await (const batch of reference.rows()) {
      for (const { name } of firstAppearances(batch)) names.add(name)
      if (names.size > MOST_NAMES) throw new Fault(`the reference has more than ${MOST_NAMES} fields`, { hint })
    }
  }
  for (const { theirs } of match) names.delete(namesMatching(theirs, names)[0])
  return Array.from(names, (name) => ({ ours: name, theirs: name }))
}

/** Takes the stored columns out of a reference's batches. */
export class Intake {
  private readonly readers: ((batch: Batch) => Vector)[]
  private readonly seen = new Set<string>()

  constructor(
    private readonly layout: Layout,
    reference: OpenReference,
  ) {
    this.readers = layout.columns.map(({ name }) => reference.column(name).vector)
  }

  of(batch: Batch): Incoming {
    const { rows, size, origin } = batch
    for (const name of batch.columns.keys()) if (this.seen.size < MOST_NAMES) this.seen.add(name)
    const vectors = this.layout.columns.map(({ name, type }, column) => {
      const vector = this.readers[column](batch)
      if (type === 'json' || (vector.type === type && vector.kind !== 'choice')) return vector
      return read(vector, type, rows, size, (row, problem) => {
        throw badReferenceRow(`${origin.source}:${lineOf(batch, row)}`, problem.in(name).message)
      })
    })
    return { vectors, rows, source: origin.source, lineOf: (row) => (origin.messages ? NO_LINE : lineOf(batch, row)) }
  }

  identityOf(batch: Batch): Vector | undefined {
    const { from, count } = this.layout.identity
    return count > 0 ? this.readers[from](batch) : undefined
  }

  /** Throws if rows have come and none had one of the columns, since its name is then a slip. */
  checkNames(): void {
    const { seen, layout } = this
    if (seen.size === 0 || seen.size >= MOST_NAMES) return
    for (const column of layout.columns.slice(0, layout.identity.from).filter(({ presumed }) => presumed)) {
      const spelled = seen.has(column.name) ? column.name : namesMatching(column.name, seen)[0]
      if (spelled === undefined) {
        const hint = suggestName(column.name, seen, 'columns')
        throw new Fault(`no row of the reference has a column ${column.name}`, { hint })
      }
      column.copies = column.copies?.map(({ stage }) => ({ stage, column: spelled }))
    }
  }
}

import { Fault } from '../../lib/component/errors.js'
import type { Input } from '../../lib/component/operator.js'
import type { Stored } from '../../lib/component/schema.js'
import type { NewColumn } from '../../lib/component/table.js'
import type { Batch } from '../../lib/data/batch.js'
import { foldName } from '../../lib/data/names.js'
import { isNumeric } from '../../lib/data/types.js'
import type { BoundColumn } from '../../lib/expression/scope.js'
import type { Options } from './options.js'
import { shapeOf } from './shape.js'
import type { Target } from './target.js'

/** The counts that `rules` adds change with the rule set, so one more rule would give every key a new version. */
const RULE_COUNT = /^ruleengine_(groups|groups_failed|groups_skipped|rules|rules_failed|actions)$/

export const CHANGE = '_change'

/** What a stage asks for, whatever the table turns out to be. */
export interface Wanted {
  options: Options
  key: BoundColumn[]
  tracked: BoundColumn[]
  /** Written with a change, but no cause for one. */
  carried: BoundColumn[]
  effectiveAt: BoundColumn | undefined
  /** The names of the table's own columns, by their options. */
  own: Partial<Record<'surrogateKey' | 'validFrom' | 'validTo' | 'currentFlag', string>>
  /** `of` is a place in `tracked`. */
  previous: { name: string; of: number }[]
  /** The columns of a new table. The first rows, if there are any, settle the types that nothing else does. */
  newColumns(first: Batch | undefined): NewColumn[]
}

export function wantedOf(options: Options, input: Input, { table, host }: Target): Wanted {
  const { type, surrogateKey, currentFlag } = options
  const effectiveAt = options.effectiveAt === undefined ? undefined : input.column(options.effectiveAt)
  effectiveAt?.notation()
  const validFrom = options.validFrom ?? (type === 2 || effectiveAt ? 'valid_from' : undefined)
  const own = {
    surrogateKey,
    validFrom,
    validTo: options.validTo ?? (type === 2 ? 'valid_to' : undefined),
    currentFlag,
  }

  const { schema } = input
  input.needAllColumns()
  if (schema.openAt && !options.track) {
    throw new Fault('the columns of these rows are not known ahead', { hint: 'List them in track, or select them.' })
  }
  const key = options.key.map(input.column)
  const besides = (taken: (BoundColumn | undefined)[]) =>
    (schema.openAt ? [] : schema.columns)
      .filter(({ name }) => name !== CHANGE && !taken.some((column) => column?.name === name))
      .map(({ name }) => input.column(name))
  const tracked =
    options.track?.map(input.column) ?? besides([...key, effectiveAt]).filter(({ name }) => !RULE_COUNT.test(name))
  const carried = besides([...key, ...tracked, effectiveAt])
  const previous = previousOf(options, tracked)
  const ours = [...key, ...tracked, ...carried]
  refuseRepeats([...ours, ...previous].map(({ name }) => name).concat(Object.values(own).flatMap((name) => name ?? [])))

  function newColumns(first: Batch | undefined): NewColumn[] {
    // Later loads may bring longer numbers, so a decimal is given no limits.
    const typeOf = (column: BoundColumn) => input.stored(column.name, first).type
    const time = effectiveAt?.type === 'date' ? 'date' : 'timestamp'
    const column = (name: string | undefined, type: Stored['type']) => (name === undefined ? [] : [{ name, type }])
    return [
      column(surrogateKey, 'int'),
      ...ours.map((each) => column(each.name, typeOf(each))),
      ...previous.map(({ name, of }) => column(name, typeOf(tracked[of]))),
      column(own.validFrom, time),
      column(own.validTo, time),
      column(currentFlag, 'bool'),
    ].flat()
  }

  const wanted = { options, key, tracked, carried, effectiveAt, own, previous, newColumns }
  if (!table) newColumns(undefined)
  else {
    const shape = shapeOf(wanted, table)
    for (const { ours, theirs } of shape.pairs) if (isNumeric(theirs.type) && theirs.type !== 'bool') ours.notation()
    const left = carried.filter((column) => !shape.pairs.some(({ ours }) => ours === column)).map(({ name }) => name)
    if (left.length > 0) host.note(`${table.name} has no column for ${left.join(', ')}, which scd does not store`)
  }
  return wanted
}

function previousOf({ type, previous }: Options, tracked: BoundColumn[]): Wanted['previous'] {
  if (!previous) return type === 3 ? tracked.map(({ name }, of) => ({ name: `previous_${name}`, of })) : []
  return Object.entries(previous).map(([name, source]) => {
    const hint = 'Write it as { previous column: tracked column }.'
    const of = tracked.findIndex((column) => foldName(column.name) === foldName(source))
    if (of < 0) throw new Fault(`${source} is not a tracked column`, { hint, path: ['previous', name] })
    return { name, of }
  })
}

function refuseRepeats(names: string[]): void {
  const folded = names.map(foldName)
  const repeated = names.find((_, place) => folded.indexOf(folded[place]) < place)
  if (repeated === undefined) return
  const hint = 'Name it once in the options. If the rows have such a column too, drop or rename it above.'
  throw new Fault(`the column ${repeated} would have two uses in the table`, { hint })
}

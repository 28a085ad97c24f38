import { Fault } from '../../lib/component/errors.js'
import type { Host, OpenReference } from '../../lib/component/host.js'
import type { Input } from '../../lib/component/operator.js'
import { nearestName } from '../../lib/data/names.js'
import type { Notation } from '../../lib/data/types.js'
import { functionFetcher } from './call.js'
import { Fetched, type Fetcher } from './fetched.js'
import { Followed } from './followed.js'
import { columnsIn, Intake, type Layout, layoutOf } from './layout.js'
import { Loaded } from './loaded.js'
import { type Options, optionNames, optionsOfReference } from './options.js'
import type { Signs } from './probe.js'
import { tableFetcher, whyNotQueried } from './queried.js'
import { tellsNotation } from './reading.js'
import { Refreshed } from './refreshed.js'
import type { IndexData, Matching } from './row-index.js'
import type { Supply } from './supply.js'
import { Unshared } from './unshared.js'

/** What every thread binds a lookup with. */
export interface Prepared extends Signs {
  layout: Layout
  notations: ReadonlyMap<string, Notation>
  /** Gives a fixed index that every thread can probe, or else a supply. */
  consult: Unshared<(matching: Matching, input: Input) => IndexData | Supply>
  /** The index depends on the input's types, so the main thread makes it as it binds, and leaves it here. */
  fixed?: IndexData
}

export async function prepare(options: Options, host: Host): Promise<Prepared> {
  const isFunction = typeof options.lookup.value === 'function'
  // For a function, a reference with no rows checks the options and declares the columns.
  const reference = await open(isFunction ? [] : options.lookup.value, options, host)
  const layout = await layoutOf(options, reference)
  const how = await (isFunction ? calling : isQueried(reference, layout, options, host) ? querying : loading)(
    reference,
    layout,
    options,
    host,
  )
  return { layout, notations: reference.notations, ...how }
}

async function open(location: unknown, options: Options, host: Host): Promise<OpenReference> {
  try {
    return await host.read(location, optionsOfReference(options))
  } catch (thrown) {
    const { message, details } = Fault.of(thrown)
    const [option] = details.path ?? []
    const meant = message.startsWith('unknown option') && nearestName(String(option), optionNames)
    if (meant && meant !== option) throw new Fault(message, { ...details, hint: `Did you mean ${meant}?` })
    if (!meant && details.hint?.startsWith('The options are')) {
      const hint = `${details.hint} Those are the reference's; for the lookup's own, see "millrace list lookup".`
      throw new Fault(message, { ...details, hint })
    }
    throw option === 'from' ? new Fault(message.replace('from', 'lookup'), { ...details, path: ['lookup'] }) : thrown
  }
}

function isQueried(reference: OpenReference, layout: Layout, options: Options, host: Host): boolean {
  const { cache = 'full' } = options
  if (cache === 'full') return false
  const obstacle = whyNotQueried(reference, layout, options)
  if (obstacle) host.note(`cache: ${cache} was set aside, as ${obstacle}`)
  return !obstacle
}

function calling(reference: OpenReference, layout: Layout, options: Options) {
  if (options.match.length === 0) throw new Fault('a function needs keys', { hint: 'Name them in match.' })
  for (const column of layout.columns) column.copies = undefined
  const names = columnsIn(layout, layout.key).map(({ name }) => name)
  return fetching((endless) => functionFetcher(options, names, endless), reference, layout, options)
}

const querying = (reference: OpenReference, layout: Layout, options: Options) =>
  fetching(() => tableFetcher(reference, layout, String(options.table ?? 'query')), reference, layout, options)

function fetching(fetcher: (endless: boolean) => Fetcher, reference: OpenReference, layout: Layout, options: Options) {
  const intake = new Intake(layout, reference)
  const consult = (matching: Matching, { endless }: Input) =>
    new Fetched(fetcher(endless), layout, intake, matching, options, endless)
  return { typeOfEnds: undefined, spellingMatters: false, consult: new Unshared(consult) }
}

async function loading(reference: OpenReference, layout: Layout, options: Options, host: Host) {
  const { refresh, lookup, onDuplicate } = options
  const loaded = await Loaded.from(reference, layout)

  function consult(matching: Matching, input: Input): IndexData | Supply {
    const indexer = loaded.indexAs(matching, options)
    const mayChange = input.endless && refresh !== false
    if (mayChange && reference.endless) return new Followed(loaded, matching, indexer)
    if (mayChange && reference.rereadable && typeof lookup.value === 'string') {
      return new Refreshed(loaded, matching, options, host)
    }
    const { index } = indexer
    // Only on the main thread can a batch that multiplies wait for the stages below.
    const mayMultiply = onDuplicate === 'all' && !index.isPlain
    return mayMultiply || index.stored.kept.size > 0 ? { indexFor: () => index } : indexer.share()
  }
  const typeOfEnds = loaded.typeOfEnds ?? (reference.endless ? undefined : 'text')
  return {
    typeOfEnds,
    spellingMatters: tellsNotation(reference.schema) || loaded.hasTellingKeys,
    consult: new Unshared(consult),
  }
}

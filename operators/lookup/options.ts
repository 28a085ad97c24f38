import { duration, type Parsed, type Zod } from '../../lib/component/options.js'
import { retryFor } from '../../lib/component/outage.js'
import type { Row } from '../../lib/data/objects.js'
import { Unshared } from './unshared.js'

export type Fetch = (keys: Row[], call: { signal: AbortSignal }) => unknown

const isReference = (value: unknown) => (typeof value === 'string' ? value !== '' : Object(value) === value)

/** One name, a list, or `{ ours: theirs }`. */
const pairs = (z: Zod) =>
  z
    .union(
      [z.string(), z.array(z.string()), z.record(z.string(), z.string())],
      'expected a column, a list of them, or { ours: theirs }',
    )
    .transform((given) =>
      typeof given === 'object' && !Array.isArray(given)
        ? Object.entries(given).map(([ours, theirs]) => ({ ours, theirs }))
        : [given].flat().map((name) => ({ ours: name, theirs: name })),
    )

const range = (z: Zod) =>
  z
    .record(z.string(), z.tuple([z.string(), z.string()], 'expected [low, high], two columns of the reference'))
    .refine((given) => Object.keys(given).length === 1, 'expected one column, as in { ours: [low, high] }')
    .transform((given) => Object.entries(given).map(([ours, [low, high]]) => ({ ours, low, high }))[0])

/** Any other option is the reference's own. */
export const lookupOptions = (z: Zod) =>
  z.looseObject({
    lookup: z
      .custom<unknown>(isReference, 'expected a location, an array or a function')
      .transform((reference) => new Unshared(reference))
      .describe('A location, an array of rows, or a function from keys to their rows.'),
    match: pairs(z).default([]).describe('The key: a column, a list, or { ours: theirs }.'),
    return: pairs(z)
      .optional()
      .describe('The columns to add: a list, or { ours: theirs }. By default, all but the key.'),
    between: range(z).optional().describe('{ ours: [low, high] }: a column that must lie between two of theirs.'),
    upperBound: z.enum(['included', 'excluded']).default('included').describe('Whether a range holds its high end.'),
    onMiss: z.enum(['pass', 'reject', 'fail']).default('pass').describe('What becomes of a row with no match.'),
    onDuplicate: z.enum(['fail', 'first', 'last', 'all']).default('fail').describe('Which of several matches count.'),
    cache: z
      .enum(['full', 'partial', 'none'])
      .optional()
      .describe('What is kept in memory. The default is partial for a function, and otherwise full.'),
    size: z.int().min(1).default(100_000).describe('The most keys in a partial cache.'),
    ttl: duration(z).optional().describe('How long a partial cache keeps a key: 5m by default in an endless flow.'),
    missTtl: duration(z).default(0).describe('How long a partial cache remembers that a key has no rows.'),
    refresh: z
      .union([z.literal(false), duration(z)], 'expected a duration, or false')
      .optional()
      .describe('How often an endless flow looks for changes: 1s for files and 5m otherwise. False never does.'),
    batchSize: z.int().min(1).default(1000).describe('The most keys in one call of a function.'),
    timeout: duration(z).optional().describe('A call of a function that takes longer is an outage: 30s by default.'),
    retryFor: retryFor(z),
  })

export type Options = Parsed<ReturnType<typeof lookupOptions>>

const always = ['lookup', 'match', 'return', 'between', 'upperBound', 'onMiss', 'onDuplicate', 'cache', 'refresh']
const forFetching = ['size', 'ttl', 'missTtl', 'batchSize']
/** A location may have options of these names. */
const forFunctions = ['timeout', 'retryFor']

export const optionNames = [...always, ...forFetching, ...forFunctions]

export function optionsOfReference(options: Options): Record<string, unknown> {
  const taken = typeof options.lookup.value === 'function' ? optionNames : [...always, ...forFetching]
  return Object.fromEntries(Object.entries(options).filter(([name]) => !taken.includes(name)))
}

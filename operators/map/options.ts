import type { RowFunction } from '../../lib/component/attempts.js'
import { duration, type Parsed, userFunction, type Zod } from '../../lib/component/options.js'
import { retryFor } from '../../lib/component/outage.js'

const MOST_CONCURRENT_CALLS = 10_000
const MOST_THREADS = 256
/** A timer cannot wait longer. */
const LONGEST_TIMEOUT = 2 ** 31 - 1

export const functionOrModule = (z: Zod) =>
  z.union([z.string().min(1), userFunction<RowFunction<unknown>>(z)], 'expected a function or the path of a module')

export const callOptions = (z: Zod) =>
  z.strictObject({
    concurrency: z
      .int()
      .min(1)
      .max(MOST_CONCURRENT_CALLS)
      .optional()
      .describe('The most calls under way at once on each thread: 1 by default, or one for each lane.'),
    ordered: z.boolean().default(true).describe('False lets rows go on as their calls finish.'),
    lanes: z.boolean().default(true).describe('False lets the rows of one link of a partition or route overlap.'),
    retry: z.int().min(0).default(0).describe('How many more times a row is tried before a throw is a row error.'),
    timeout: duration(z)
      .refine((timeout) => timeout > 0 && timeout <= LONGEST_TIMEOUT, 'expected more than 0, and at most 24 days')
      .optional()
      .describe('How long a call may take before it counts as an outage.'),
    retryFor: retryFor(z),
    threads: z.int().min(1).max(MOST_THREADS).optional().describe('Runs a module on this many worker threads.'),
  })

export type CallOptions = Parsed<ReturnType<typeof callOptions>>

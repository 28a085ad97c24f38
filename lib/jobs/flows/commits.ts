// A flow commits its databases one by one and then renames its files, and a crash can fall between any two of those.

import { isDeepStrictEqual } from 'node:util'
import { Fault } from '../../component/errors.js'
import type { Database, DatabaseOptions } from '../../component/table.js'
import { progressOf } from '../../metrics/report.js'
import type { Stage } from '../../plan/stage.js'
import { countsAsSink } from '../../plan/stage.js'
import { openDatabase } from '../../runtime/databases.js'
import type { Run } from '../../runtime/run.js'
import { type Outputs, valuesIn } from '../outputs.js'
import type { Attempt, StepContext } from '../step-kind.js'
import { planOfStep } from './describe.js'
import { countsOf, isFileSink, isIncremental, isOnTable, otherSinks, readsAsGroup } from './stages.js'

/** The stages that write to a database, each with a connection that has not been used. */
export async function tableWriters(context: StepContext): Promise<{ stage: Stage; database: Database }[]> {
  const { job, signal } = context
  const { stages } = await planOfStep(context)
  const open = ({ verb, options }: Stage) =>
    openDatabase(options[verb] as string, options as DatabaseOptions, { directory: job.directory, signal })
  const writers = stages.filter((stage) => countsAsSink(stage) && isOnTable(stage))
  return Promise.all(writers.map(async (stage) => ({ stage, database: await open(stage) })))
}

/** The `replace` of an attempt. Tables that an earlier one has committed get no rows, while the other sinks do. */
export async function replacementsOf(attempt: Attempt): Promise<Record<string, unknown> | undefined> {
  if (attempt.committed.size === 0) return attempt.flowOptions.replace
  attempt.log('info', 'an earlier attempt had committed tables of this step, so only the rest is written')
  const done = (await tableWriters(attempt)).filter(
    ({ stage, database }) => stage.kind === 'sink' && attempt.committed.has(database.name),
  )
  return Object.fromEntries(done.map(({ stage }) => [stage.id, 'discard']))
}

/** Rows that the input has gained since, or that a table had refused, would be in none of the outputs or only in some. */
function refuseOtherCounts(counts: Outputs, { committed }: Attempt): void {
  const shown = (outputs: Outputs) => {
    const { read, errors } = valuesIn(outputs)
    return `read ${read} rows and set ${errors} aside`
  }
  for (const [name, earlier] of committed) {
    if (isDeepStrictEqual(counts, earlier)) continue
    const hint = 'Put the input back as it was, or take those rows out and run without resuming.'
    throw new Fault(`${name} has the rows of an attempt that ${shown(earlier)}, but this one ${shown(counts)}`, {
      hint,
    })
  }
}

/** Leaves a receipt in each database that is about to commit. */
export async function leaveReceipts(databases: readonly Database[], run: Run, attempt: Attempt): Promise<void> {
  const { plan } = run
  // A consumer commits many times, and its group keeps its place.
  if (readsAsGroup(plan)) return
  const counts = countsOf(plan, progressOf(run).stages)
  refuseOtherCounts(counts, attempt)
  // Files that are added to have their rows by now.
  const renamesFiles = !isIncremental(plan) && otherSinks(plan).some(isFileSink)
  if (databases.length === 0) attempt.writing()
  for (const database of databases) {
    const isPartial = renamesFiles || database !== databases.at(-1)
    // The next attempt would read further than this one, so it could not leave the database out.
    if (isPartial && isIncremental(plan)) attempt.writing()
    else await attempt.committing(database, counts, isPartial)
  }
}

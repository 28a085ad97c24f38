import type { DatabaseContext } from '../../component/table.js'
import { fill } from '../../plan/params.js'
import type { ConnectionSpec } from '../../plan/spec.js'
import { addressOf, type DatabaseAddress } from '../database.js'
import type { JobPlan } from '../job-plan.js'

export const STANDARD_STATE = 'sqlite:.millrace/state.db'

/** Where a job's state is. The signal ends a wait for it. */
export interface Place extends DatabaseContext {
  address: DatabaseAddress
}

/** Gives nothing for a job with no name, which nothing would tell from another. */
export async function stateLocation(
  job: Pick<JobPlan, 'name' | 'spec' | 'params' | 'z'>,
): Promise<DatabaseAddress | undefined> {
  if (job.name === undefined) return undefined
  const { state } = fill({ state: job.spec.state ?? STANDARD_STATE }, job.params)
  return addressOf(state as ConnectionSpec, 'state', job, job.params)
}

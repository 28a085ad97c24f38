import { Fault } from '../../lib/component/errors.js'
import type { Host } from '../../lib/component/host.js'
import { type Database, dialectOf, type Table } from '../../lib/component/table.js'
import type { Options } from './options.js'

/** Where a dimension is kept, as it stood before the run. */
export interface Target {
  database: Database
  table: Table | undefined
  host: Host
}

const typeOfOption = { validTo: 2, currentFlag: 2, previous: 3, onMissing: 2 } as const

function refuseStrayOptions(options: Options): void {
  const given = { ...options, onMissing: options.onMissing === 'close' || undefined }
  for (const [option, type] of Object.entries(typeOfOption)) {
    if (given[option as keyof typeof typeOfOption] === undefined || type === options.type) continue
    throw new Fault(`${option} is for type ${type}`, { hint: 'Leave it out, or change the type.', path: [option] })
  }
}

export async function findTarget(options: Options, host: Host): Promise<Target> {
  refuseStrayOptions(options)
  const { scd, password, ssl, retryFor } = options
  const database = await host.database(scd, { password, ssl, retryFor, readOnly: host.rehearsal })
  const table = await database.describe(options.table).catch((thrown) => {
    // A run would make the file that a rehearsal cannot open.
    if (!host.rehearsal || dialectOf(scd) !== 'sqlite') throw thrown
    return undefined
  })
  return { database, table, host }
}

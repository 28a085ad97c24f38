// What the steps that work on one database have in common.

import { basename } from 'node:path'
import { Fault } from '../component/errors.js'
import type { Zod } from '../component/options.js'
import { type Database, dialectOf, type Result } from '../component/table.js'
import type { ConnectionSpec } from '../plan/spec.js'
import { openDatabase } from '../runtime/databases.js'
import { addressOf, type DatabaseAddress } from './database.js'
import { connection } from './options.js'
import { type Outputs, outputsOf } from './outputs.js'
import type { Attempt, Checking, StepContext } from './step-kind.js'

export interface OnConnection {
  connection: ConnectionSpec
  transaction: boolean
}

export const connectionOptions = (z: Zod) => ({
  connection: connection(z).describe('A name from connections, or the location of a database.'),
  transaction: z.boolean().default(true).describe('False lets each statement commit by itself.'),
})

export const addressIn = ({ job, params }: StepContext, given: ConnectionSpec): DatabaseAddress =>
  addressOf(given, 'connection', job, params)

export function connect(given: ConnectionSpec, context: StepContext, readOnly = false): Promise<Database> {
  const { location, options } = addressIn(context, given)
  return openDatabase(location, { ...options, readOnly }, { directory: context.job.directory, signal: context.signal })
}

export const databasesOf = async (options: Partial<OnConnection>, context: StepContext): Promise<Database[]> =>
  options.connection === undefined ? [] : [await connect(options.connection, context)]

/** Sees that a server is there and lets the user in, once for all the steps on it. Gives true if so. */
export async function checkConnection(given: ConnectionSpec, checking: Checking): Promise<boolean | undefined> {
  const address = addressIn(checking, given)
  const isSettled = !checking.awaitsOutputs([checking.step.options.connection, checking.job.spec.connections])
  if (dialectOf(address.location) === 'sqlite' || !isSettled) return false
  return checking.once(JSON.stringify(address), async () => {
    const database = await connect(given, checking, true)
    try {
      await database.query('SELECT 1')
      return true
    } catch (thrown) {
      const { message, details } = Fault.of(thrown)
      const name = basename(database.name.replace(/\?.*/, ''))
      if (!name || !checking.mayChange(name)) throw new Fault(message, { ...details, path: ['connection'] })
      checking.note(`${message}; an earlier step may put that right`)
      return false
    } finally {
      await database.close()
    }
  })
}

/** `rows`, and the columns of a result that has no more than one row. */
export function outputsOfResult({ changes, columns, rows }: Result): Outputs {
  const cells = rows.length > 1 ? [] : columns.map(({ name }) => [name, rows[0]?.[name] ?? null])
  const types = columns.map(
    ({ name, type }) =>
      [name, type === 'decimal' || type === 'date' || type === 'timestamp' ? type : undefined] as const,
  )
  return outputsOf({ rows: changes || rows.length, ...Object.fromEntries(cells) }, new Map(types))
}

async function hasWritten(database: Database): Promise<boolean> {
  if (database.dialect === 'sqlite') return true
  const [{ written }] = await database.query('SELECT pg_current_xact_id_if_assigned() IS NOT NULL AS written')
  return written === true
}

function withAdvice(thrown: unknown): unknown {
  const { message, details } = Fault.of(thrown)
  if (!/invalid transaction termination|(inside|within) a transaction/.test(message)) return thrown
  return new Fault(message, { ...details, hint: 'Run it as a sql or procedure step with transaction: false.' })
}

/** Runs `work` on a connection of its own, and commits. */
export async function onConnection(
  { connection: given, transaction }: OnConnection,
  attempt: Attempt,
  work: (database: Database) => Promise<Outputs>,
): Promise<Outputs> {
  const database = await connect(given, attempt)
  try {
    if (!transaction) return await work(database)
    await database.begin()
    const outputs = await work(database).catch((thrown) => Promise.reject(withAdvice(thrown)))
    if (await hasWritten(database)) await attempt.committing(database, outputs)
    await database.commit()
    return outputs
  } finally {
    await database.close()
  }
}

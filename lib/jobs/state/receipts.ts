// A step's writes and the job's state are in two databases, and a crash can fall between the two commits. So a step
// puts its result beside its writes, in their transaction, where the next attempt looks for it.

import type { Database, Session } from '../../component/table.js'
import { formatJson, parseJson } from '../../data/json.js'
import { otherVersion, STATE_VERSION, type StepResult } from './records.js'

const TABLE = 'millrace_receipts'

export interface Receipt extends StepResult {
  /** Tells the attempt that left it. */
  token: string
  /** Other sinks of the step were to commit after this database. */
  isPartial: boolean
}

export interface ReceiptKey {
  job: string
  step: string
}

/** Gives what the row holds afterwards. It waits for a transaction that has the row and is still committing. */
async function upsert(database: Database, key: ReceiptKey, receipt: string, keeps: boolean): Promise<unknown> {
  const put = async (session: Session) => {
    const [row] = await session.query(
      `INSERT INTO ${TABLE} VALUES (:job, :step, :receipt)
       ON CONFLICT (job, step) DO UPDATE SET receipt = ${keeps ? TABLE : 'excluded'}.receipt RETURNING receipt`,
      { ...key, receipt },
    )
    return row.receipt
  }
  const columns = ['job', 'step', 'receipt'].map((name) => ({ name, type: 'text' as const }))
  return database.atomically(put).catch(() =>
    database.atomically(async (session) => {
      if (!(await session.describe(TABLE))) await session.create(TABLE, columns, ['job', 'step'])
      return put(session)
    }),
  )
}

/** Adds a receipt to the open transaction. It throws, and leaves the transaction whole, if the user may not. */
export async function leaveReceipt(database: Database, key: ReceiptKey, receipt: Receipt): Promise<void> {
  await upsert(database, key, formatJson({ version: STATE_VERSION, ...receipt }), false)
}

/** Gives the receipt of the attempt with this token, if it committed. It changes nothing. */
export async function findReceipt(database: Database, key: ReceiptKey, token: string): Promise<Receipt | undefined> {
  await database.begin()
  try {
    const found = await upsert(database, key, '{}', true).catch(async (thrown) => {
      // Who may not make the table has left no receipt in it.
      if (await database.describe(TABLE)) throw thrown
      return '{}'
    })
    const { version, ...receipt } = parseJson(found as string) as Receipt & { version: number }
    if (receipt.token !== token) return undefined
    if (version === STATE_VERSION) return receipt
    throw otherVersion(TABLE, version)
  } finally {
    await database.rollback()
  }
}

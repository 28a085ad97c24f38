import { randomUUID } from 'node:crypto'
import type { Database } from '../../component/table.js'
import type { Outputs } from '../outputs.js'
import { findReceipt, leaveReceipt, type ReceiptKey } from '../state/receipts.js'
import type { StepResult } from '../state/records.js'
import type { JobRun } from './job-run.js'

/** The mark that says a step may have committed. It holds the token of its receipts: `<series>/<turn>/<random>`. */
export const UNSETTLED = 'unsettled'

/** What is known of the writes of one step, so that neither a retry nor a resumed run repeats them. */
export class StepWrites {
  token: string
  /** False once some may have taken effect with no way to tell afterwards. */
  areRepeatable = true
  /** By name, the databases that have committed while other sinks have not, with the outputs at that time. */
  readonly committed = new Map<string, Outputs>()
  private hasLeftReceipt = false
  private readonly key: ReceiptKey

  constructor(
    private readonly run: JobRun,
    step: string,
    private readonly openDatabases: () => Promise<Database[]>,
  ) {
    this.key = { job: run.job.name as string, step }
    this.token = `${run.turnName}/${randomUUID()}`
  }

  /** Whether a later run has to look for receipts. */
  get areUnsettled(): boolean {
    return this.hasLeftReceipt || this.committed.size > 0
  }

  /** Puts the step's result into the open transaction. It throws, and leaves that whole, if the user may not. */
  async leaveReceipt(database: Database, { record, marks }: StepResult, isPartial: boolean): Promise<void> {
    await leaveReceipt(database, this.key, { record: this.run.sealed(record), marks, token: this.token, isPartial })
    this.hasLeftReceipt = true
  }

  /** After an attempt has failed, gives its result if it has committed all the same. */
  async afterFailure(): Promise<StepResult | undefined> {
    const result = this.hasLeftReceipt ? await this.resultOf(this.token) : undefined
    this.hasLeftReceipt = result !== undefined
    return result
  }

  /** Gives the result that an earlier run has committed but not recorded, and whether this run resumes that one. */
  async ofEarlierRun(): Promise<(StepResult & { isOurs: boolean }) | undefined> {
    const token = this.run.unsettled.get(this.key.step)
    if (token === undefined) return undefined
    const result = await this.resultOf(token)
    const isOurs = token.startsWith(`${this.run.turnName}/`)
    if (!isOurs) this.committed.clear()
    if (this.committed.size > 0) this.token = token
    return result && { ...result, isOurs }
  }

  private async resultOf(token: string): Promise<StepResult | undefined> {
    const databases = await this.openDatabases()
    try {
      for (const database of databases) {
        const receipt = this.run.job.secrets.unseal(await findReceipt(database, this.key, token))
        if (receipt?.isPartial) this.committed.set(database.name, receipt.record.outputs ?? {})
        else if (receipt) return receipt
      }
      return undefined
    } finally {
      await Promise.allSettled(databases.map((database) => database.close()))
    }
  }
}

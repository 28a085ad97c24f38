import { Fault } from '../../component/errors.js'
import type { Mark } from '../../component/job-link.js'
import { digestOf } from '../state/records.js'
import type { JobRun } from './job-run.js'

/** The marks that one attempt of a step reads, and where it would move them. */
export class StepMarks {
  readonly advanced: Record<string, string> = {}
  private readonly taken = new Set<string>()

  constructor(
    private readonly run: JobRun,
    private readonly step: string,
  ) {}

  async take(about: object): Promise<Mark> {
    const { job, state, isLocked } = this.run
    const name = digestOf(about)
    if (job.name === undefined) throw new Fault('a job with no name keeps no marks', { hint: 'Give the job a name.' })
    if (state && !isLocked) {
      const hint = 'Put the consumer in a job of its own, and queue that.'
      throw new Fault('a job with a Kafka consumer takes no lock, so it keeps no marks', { hint })
    }
    if (this.taken.has(name)) {
      const hint = 'Read the table once, and name that stage as the input of several.'
      throw new Fault('two incremental sources would share one mark', { hint })
    }
    this.taken.add(name)
    const kept = await state?.mark(this.step, name)
    return {
      kept,
      advance: (to) => {
        if (to === kept) delete this.advanced[name]
        else this.advanced[name] = to
      },
    }
  }
}

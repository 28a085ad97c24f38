import { dirname, resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { Fault } from '../../component/errors.js'
import { Turns } from '../../component/turns.js'
import { parseJobFile } from '../../jobs/job-file.js'
import type { DescribedJob } from '../../jobs/spec.js'
import type { Options } from '../protocol.js'
import type { Secrets } from '../secrets.js'
import { refuseForeignFiles } from './own-files.js'
import { isBlank, rewrite } from './rewrite.js'
import { readStored, type Stored, saveStored } from './stored-file.js'

const MOST_UNDOS = 200

interface State {
  text: string
  job: DescribedJob
}

/** A job file with the changes that have not been saved. It stays on the server, and so do its comments and secrets. */
export class Draft {
  revision = 0
  private states: State[] = []
  private at = 0
  private saved!: Stored & State
  private readonly turns = new Turns()

  constructor(
    readonly path: string,
    readonly params: Options,
    private readonly secrets: Secrets,
  ) {}

  get job(): DescribedJob {
    return this.states[this.at].job
  }

  /** A copy that is only plain data. */
  get options(): Options {
    return { ...this.job.spec }
  }

  get directory(): string {
    return dirname(resolve(this.path))
  }

  get status() {
    const { revision, states, at, saved } = this
    const isSaved = saved.text !== '' && states[at].text === saved.text
    return { revision, isSaved, canUndo: at > 0, canRedo: at < states.length - 1 }
  }

  get hasChanges(): boolean {
    return this.states[this.at].text !== this.saved.text
  }

  /** Lets one change end before the next starts. With a revision, it refuses one that was meant for another. */
  inTurn<T>(revision: number | undefined, work: () => Promise<T>): Promise<T> {
    return this.turns.take(() => {
      if (revision === undefined || revision === this.revision) return work()
      throw new Fault('the job was changed in another window', { hint: 'Load this page again.' })
    })
  }

  async reload(): Promise<void> {
    const stored = await readStored(this.path)
    this.saved = { ...stored, ...(await this.stateOf(stored.text)) }
    this.states = [this.saved]
    this.moveTo(0)
  }

  async change(options: Options): Promise<void> {
    if (isDeepStrictEqual(options, this.options)) return
    await refuseForeignFiles(options, { ...this.saved.job.spec }, this.directory, this.params)
    const text = rewrite(this.states[this.at].text, this.options, options, this.path)
    const state = await this.stateOf(text).catch(() => undefined)
    if (!state || !isDeepStrictEqual(state.job.spec, options)) {
      const hint = 'It is probably under a YAML anchor. Change it in the file, and reload.'
      throw new Fault('this cannot be changed without changing something else', { hint })
    }
    this.states = [...this.states.slice(0, this.at + 1), state].slice(-MOST_UNDOS)
    this.moveTo(this.states.length - 1)
  }

  /** Back for -1, and forth for 1. */
  travel(by: number): void {
    if (this.states[this.at + by]) this.moveTo(this.at + by)
  }

  async save(): Promise<void> {
    const state = this.states[this.at]
    if (this.hasChanges) this.saved = { ...state, ...(await saveStored(this.path, state.text, this.saved.version)) }
  }

  private moveTo(at: number): void {
    this.at = at
    this.revision++
  }

  private async stateOf(text: string): Promise<State> {
    const job = await parseJobFile(isBlank(text) ? 'flow: []' : text, this.path)
    this.secrets.learn(job.spec, this.params)
    return { text, job }
  }
}

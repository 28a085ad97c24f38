import type { Host } from '../../lib/component/host.js'
import { retryOutage } from '../../lib/component/outage.js'
import { Loaded } from './loaded.js'
import { type Options, optionsOfReference } from './options.js'
import type { Matching, RowIndex } from './row-index.js'
import type { Supply } from './supply.js'

const FILE_MILLISECONDS = 1000
const OTHER_MILLISECONDS = 300_000

/** A file that is read again when it has changed, or any other reference that is read again every so often. */
export class Refreshed implements Supply {
  private readonly interval: number
  private due: number
  private index: RowIndex
  private version: string | undefined
  /** A file may be half written, so it must look the same twice before it is read. */
  private lastSeen: string | undefined

  constructor(
    private readonly first: Loaded,
    private readonly matching: Matching,
    private readonly options: Options,
    private readonly host: Host,
  ) {
    const standard = first.reference.version ? FILE_MILLISECONDS : OTHER_MILLISECONDS
    this.interval = typeof options.refresh === 'number' ? options.refresh : standard
    this.due = performance.now() + this.interval
    this.index = first.indexAs(matching, options).index
    this.version = first.version
    this.lastSeen = first.version
  }

  async indexFor(): Promise<RowIndex> {
    await this.check()
    return this.index
  }

  async check(): Promise<void> {
    if (performance.now() < this.due) return
    const { version } = this.first.reference
    const [before, seen] = [this.lastSeen, await version?.()]
    this.lastSeen = seen
    if (!version || (seen !== undefined && seen === before && seen !== this.version)) await this.reload(seen)
    else if (seen === undefined && before !== undefined)
      this.host.log('warn', 'the reference is gone; its rows are kept')
    this.due = performance.now() + this.interval
  }

  private async reload(version: string | undefined): Promise<void> {
    const { host, first } = this
    const hasChanged = async () => (await first.reference.version?.()) !== version
    const attempt = () => this.load()
    try {
      const patience = { retryFor: undefined, endless: true, signal: host.signal }
      const index = await attempt().catch((thrown) => retryOutage(thrown, attempt, patience))
      if (await hasChanged()) return
      this.index = index
      this.version = version
      first.replace()
      host.log('info', 'the reference was read again', { rows: index.stored.count - 1 })
    } catch (thrown) {
      if (!(await hasChanged())) throw thrown
    }
  }

  private async load(): Promise<RowIndex> {
    const { host, options } = this
    const reference = await host.read(options.lookup.value, optionsOfReference(options))
    try {
      return (await Loaded.from(reference, this.first.layout)).indexAs(this.matching, options).index
    } finally {
      await reference.close()
    }
  }
}

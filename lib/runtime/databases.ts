import { builtInNames, loadBuiltIn } from '../catalog.js'
import { Fault } from '../component/errors.js'
import type { Host } from '../component/host.js'
import type { JobLink } from '../component/job-link.js'
import {
  type Database,
  type DatabaseContext,
  type DatabaseOptions,
  type Driver,
  dialectOf,
} from '../component/table.js'

/** Opens a database outside a run. The caller commits and closes it. */
export async function openDatabase(
  location: string,
  options: DatabaseOptions,
  context: DatabaseContext,
): Promise<Database> {
  const name = dialectOf(location)
  if (!name || !builtInNames('database').includes(name)) {
    const hint = 'Write it as sqlite:path or postgres://user@host/database.'
    throw new Fault('the location is not that of a database', { hint })
  }
  return (await loadBuiltIn<Driver>({ kind: 'database', name })).open(location, options, context)
}

/** The databases of one run. All the stages that write to one of them share its connection, and so its transaction. */
export class Databases {
  private readonly written = new Map<string, Database>()
  private readonly read: Database[] = []

  private constructor(private readonly context: DatabaseContext) {}

  static of(host: Host): Databases {
    return host.share('databases', () => new Databases(host))
  }

  /** Those that are written to. */
  get inUse(): Database[] {
    return [...this.written.values()]
  }

  async open(location: string, options: DatabaseOptions = {}): Promise<Database> {
    const database = await openDatabase(location, options, this.context)
    this.context.signal.throwIfAborted()
    if (options.readOnly) this.read.push(database)
    else if (!this.written.has(database.name)) this.written.set(database.name, database)
    return options.readOnly ? database : (this.written.get(database.name) as Database)
  }

  async start(): Promise<void> {
    for (const database of this.written.values()) await database.start()
  }

  async commit(job?: JobLink): Promise<void> {
    await job?.committing(this.inUse)
    for (const database of this.written.values()) await database.commit()
  }

  async close(): Promise<void> {
    for (const database of [...this.read, ...this.written.values()]) await Promise.allSettled([database.close()])
  }
}

import { checkFlow, type RunOptions, runFlow } from './api/run-flow.js'
import type { Report } from './metrics/report.js'
import { withoutSecrets } from './plan/secrets.js'
import type { Described, FlowSpec } from './plan/spec.js'

export interface Job {
  run(options?: RunOptions): Promise<Report>
  /** Finds every fault that needs no rows, and writes nothing. */
  check(options?: RunOptions): Promise<void>
  /** The job as its file has it, with no `${…}` filled in. */
  toJSON(): FlowSpec
}

/** Reads a YAML or JSON job file. `use` brings your own parts, which the file can then name. */
export async function load(path: string, { use }: Pick<Described, 'use'> = {}): Promise<Job> {
  const { readJobFile } = await import('./jobs/job-file.js')
  const read = await readJobFile(path)
  const described = { ...read, use: [...(use ?? []), ...(read.use ?? [])] }
  return {
    run: (options) => runFlow(described, options),
    check: async (options) => void (await checkFlow(described, options)),
    toJSON: () => withoutSecrets(structuredClone(described.spec)) as FlowSpec,
  }
}

import { openConsole } from '../../api/run-flow.js'
import { graphOf } from '../job-plan.js'
import type { JobOptions } from '../run-options.js'
import type { DescribedJob } from '../spec.js'

/** Gives `run` the options that feed the job's read-only console, if one is asked for. It serves all steps and runs. */
export async function watched<T>(
  job: DescribedJob,
  options: JobOptions,
  run: (options: JobOptions) => Promise<T>,
): Promise<T> {
  const watcher = await openConsole(job.spec, options)
  if (!watcher) return run(options)
  try {
    const { flowOptions, onStep } = watcher.followJob(job.spec.steps && (await graphOf(job)).steps)
    return await run({
      ...options,
      flowOptions,
      onStep(...news) {
        onStep(...news)
        options.onStep?.(...news)
      },
    })
  } finally {
    watcher.close()
  }
}

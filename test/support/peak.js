import { readFileSync } from 'node:fs'

/** A process's peak resident memory. `maxRSS` would not do: on Linux it starts from the parent's. */
export const peakMiB = (pid = 'self') => /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024

/** The line by which a script in a workspace gets it. */
export const importPeak = `import { peakMiB } from '${import.meta.url}'`

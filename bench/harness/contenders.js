import { fileURLToPath } from 'node:url'
import { stringify } from 'yaml'

export const inBench = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url))

/** The `millrace` command. */
export const millrace = (...args) => ({ node: [inBench('../dist/bundle/cli.js'), ...args] })

/** A job file in the working folder, with these stages. The first may be the job's own settings instead. */
export function job(...parts) {
  const settings = 'from' in parts[0] ? {} : parts.shift()
  return { ...millrace('run', 'job.yaml'), files: { 'job.yaml': stringify({ ...settings, flow: parts }) } }
}

/** A script in `bench/peers`, or for Millrace's library in `bench/flows`. */
export const script = (path, ...args) => ({ node: [inBench(path), ...args] })

export const duckdb = (...statements) => script('peers/duckdb.js', ...statements)

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, openSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'

const peakReporter = fileURLToPath(new URL('./report-peak.cjs', import.meta.url))

/**
 * Runs one contender as a whole process in `folder`, and gives its seconds and peak memory.
 *
 * A contender is `{ node: [args] }` or `{ command: [program, ...args] }`. With `pipe: { from, to }` it stands between two
 * `cat`s, and `stall` keeps the second from reading for that many seconds. One that sets `selfTimed` prints its own seconds.
 */
export async function measure({ node, command, files = {}, pipe, selfTimed }, folder) {
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content)
  const peakFile = join(folder, 'peak')
  const own = command ?? [process.execPath, '--require', peakReporter, ...node]
  const between = 'cat "$FROM" | "$@" | { sleep "$STALL"; cat; } > "$TO"'
  const [program, ...args] = pipe ? ['bash', '-o', 'pipefail', '-c', between, 'bash', ...own] : own
  const env = { ...process.env, PEAK_FILE: peakFile, FROM: pipe?.from, TO: pipe?.to, STALL: pipe?.stall ?? 0 }

  const log = openSync(join(folder, 'stderr'), 'w')
  const started = performance.now()
  const child = spawn(program, args, { cwd: folder, env, stdio: ['ignore', 'pipe', log] })
  const [printed, [status]] = await Promise.all([text(child.stdout), once(child, 'exit')])
  const seconds = selfTimed ? Number(printed) : (performance.now() - started) / 1000
  closeSync(log)
  if (status !== 0)
    throw new Error(`${own.join(' ')} failed:\n${readFileSync(join(folder, 'stderr'), 'utf8').slice(-4000)}`)
  return { seconds, peakMiB: node ? Number(readFileSync(peakFile, 'utf8')) / 1024 : undefined }
}

import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Readable } from 'node:stream'
import { settlesWithin, unlessAborted } from '../../component/waiting.js'
import { groupsUnder, signalGroups } from './process-tree.js'

/** How long a child has between SIGTERM and SIGKILL. */
const GRACE_MILLISECONDS = 3000
/** A daemon that a child leaves behind may keep its pipes open for good. */
const LAST_OUTPUT_MILLISECONDS = 500
const LONGEST_LINE = 1 << 16

/** Reads the groups that are running, a line for each change. Its input ends when this process does, however it does. */
const WATCHDOG = 'while read -r line; do all=$line; done; for each in $all; do kill -KILL -$each; done; rm -rf "$1"'

export interface Program {
  argv: readonly string[]
  cwd: string
  env: NodeJS.ProcessEnv
  signal: AbortSignal
  onLine(line: string, stream: 'stdout' | 'stderr'): void
}

function eachLine(stream: Readable | null, onLine: (line: string) => void): () => void {
  let rest = ''
  stream?.setEncoding('utf8').on('data', (text: string) => {
    const lines = (rest + text).split(/[\r\n]+/)
    rest = (lines.at(-1) as string).length > LONGEST_LINE ? '' : (lines.pop() as string)
    for (const line of lines) if (line) onLine(line)
  })
  return () => {
    stream?.destroy()
    if (rest) onLine(rest)
  }
}

/** The programs of one run and their private files. Neither outlasts this process, even if it is killed. */
export class Children {
  private readonly groups = new Set<number>()
  private guarded?: { folder: string; watchdog: ChildProcess }
  private files = 0

  /** With `passesOutput`, their standard output is this process's own. */
  constructor(private readonly passesOutput: boolean) {}

  /** A path in a private folder, at which nothing is yet. */
  scratchFile(name: string): string {
    return join(this.guard().folder, `${++this.files}-${name}`)
  }

  /** Gives the exit status, or the signal that ended it. An abort ends its whole tree. */
  async run({ argv: [program, ...args], cwd, env, signal, onLine }: Program): Promise<number | string> {
    signal.throwIfAborted()
    this.guard()
    const stdout = this.passesOutput ? 'inherit' : 'pipe'
    const child = spawn(program, args, { cwd, env, detached: true, stdio: ['ignore', stdout, 'pipe'] })
    if (child.pid === undefined) throw (await once(child, 'error'))[0]
    const exited = once(child, 'exit')
    const closed = once(child, 'close')
    this.track(child.pid, true)
    const readers = (['stdout', 'stderr'] as const).map((name) => eachLine(child[name], (line) => onLine(line, name)))
    try {
      const [status, endedBy] = await unlessAborted(exited, signal)
      await settlesWithin(closed, LAST_OUTPUT_MILLISECONDS)
      return status ?? endedBy
    } catch (thrown) {
      const groups = groupsUnder([child.pid])
      signalGroups(groups, 'SIGTERM')
      await settlesWithin(closed, GRACE_MILLISECONDS)
      signalGroups(groupsUnder(groups), 'SIGKILL')
      await exited
      throw thrown
    } finally {
      this.track(child.pid, false)
      for (const finish of readers) finish()
    }
  }

  async close(): Promise<void> {
    if (!this.guarded) return
    await rm(this.guarded.folder, { recursive: true, force: true })
    this.guarded.watchdog.stdin?.end()
  }

  private track(group: number, isRunning: boolean): void {
    if (isRunning) this.groups.add(group)
    else this.groups.delete(group)
    this.guard().watchdog.stdin?.write(`${[...this.groups].join(' ')}\n`)
  }

  private guard(): NonNullable<Children['guarded']> {
    if (this.guarded) return this.guarded
    const folder = mkdtempSync(join(tmpdir(), `millrace-${process.pid}-`))
    const watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'millrace-watchdog', folder], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    })
    // An image with no shell is a container, whose processes end together anyway.
    for (const each of [watchdog, watchdog.stdin]) each?.on('error', () => {})
    watchdog.unref()
    this.guarded = { folder, watchdog }
    return this.guarded
  }
}

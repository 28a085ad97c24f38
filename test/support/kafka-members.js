import { once } from 'node:events'
import { eventually } from './kafka-programs.js'
import { cli, root } from './workspace.js'

/** Generous, as a test that waits this long has failed anyway. */
export const PATIENCE = 120_000

/** Starts `millrace run`, which is killed when `t` ends. Nothing reads its standard output until the test does. */
export function startMember(t, files, job, nodeFlags = []) {
  // A preloaded hook can reach single modules, but nothing inside the bundle.
  const program = nodeFlags.length > 0 ? `${root}/dist/lib/cli/main.js` : cli
  const child = files.start([...nodeFlags, program, 'run', job, '--metrics', '0'])
  const exited = once(child, 'exit').then(([status, signal]) => status ?? signal)
  const said = once(child.stderr, 'close')
  const isAlive = () => child.exitCode === null && child.signalCode === null
  let stderr = ''
  child.stderr.on('data', (data) => {
    stderr += data
  })

  /** Gives the exit status. */
  async function ended() {
    await eventually(() => !isAlive(), `the end of a member that said:\n${stderr}`, PATIENCE)
    await said
    return exited
  }

  function end(signal) {
    child.kill(signal)
    return ended()
  }

  /** Waits for something that only a live member can bring about. */
  const until = (look, what = String(look)) =>
    eventually(
      () => {
        if (!isAlive()) throw new Error(`a member ended before ${what}:\n${stderr}`)
        return look()
      },
      what,
      PATIENCE,
    )

  async function get(path) {
    const [url] = await until(() => /http:\S+\/metrics/.exec(stderr), 'the metrics server')
    const response = await fetch(new URL(path, url)).catch((cause) => {
      throw new Error(`a member did not answer:\n${stderr}`, { cause })
    })
    return { status: response.status, text: await response.text() }
  }

  /** Its log, less the lines that are not JSON. */
  const logged = (pattern) =>
    (stderr.match(/^\{.*\}$/gm) ?? []).map((line) => JSON.parse(line)).filter(({ msg }) => pattern.test(msg))

  t.teardown(() => end('SIGKILL'))
  return {
    child,
    get stderr() {
      return stderr
    },
    isAlive,
    until,
    ended,
    get,
    logged,
    stop: () => end('SIGTERM'),
    kill: () => end('SIGKILL'),
    freeze: () => child.kill('SIGSTOP'),
    thaw: () => child.kill('SIGCONT'),
    ready: () => until(async () => (await get('/readyz')).status === 200, 'readiness'),
    /** The numbers of the partitions that it last said it was reading. */
    partitions: () =>
      logged(/reading partitions/)
        .at(-1)
        ?.offsets.map(({ partition }) => partition) ?? [],
    /** The sum of a metric over its labels, or nothing if it is absent. */
    async metric(name) {
      const lines = (await get('/metrics')).text.split('\n').filter((line) => line.startsWith(`${name}{`))
      return lines.length > 0 ? lines.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0) : undefined
    },
  }
}

import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { eventually, freePort, QUICK_JVM, run, startJava } from './kafka-programs.js'
import { root } from './workspace.js'

const VERSION = '2.3.1.Final'

/** The archive holds all that it needs, so it is fetched without its dependencies. */
async function runnerJar() {
  const parent = join(root, '.cache/jars/apicurio')
  const folder = join(parent, VERSION)
  if (!existsSync(folder)) {
    mkdirSync(parent, { recursive: true })
    const cwd = mkdtempSync(join(parent, 'draft-'))
    const artifact = `-Dartifact=io.apicurio:apicurio-registry-app:${VERSION}:tar.gz:all`
    await run('mvn', ['--batch-mode', '--quiet', 'dependency:copy', artifact, '-DoutputDirectory=.'], { cwd })
    const archive = readdirSync(cwd).find((name) => name.endsWith('.tar.gz'))
    await run('tar', ['xzf', archive], { cwd })
    rmSync(join(cwd, archive))
    if (existsSync(folder)) rmSync(cwd, { recursive: true })
    else renameSync(cwd, folder)
  }
  const runner = readdirSync(folder, { recursive: true }).find((name) => name.endsWith('-runner.jar'))
  return join(folder, runner)
}

/**
 * Starts Apicurio, which serves Confluent's API at `url`. It keeps schemas in memory, so `restart` forgets them;
 * `freeze` and `thaw` make an outage that does not.
 */
export async function startRegistry(t) {
  const [jar, port] = [await runnerJar(), await freePort()]
  const url = `http://127.0.0.1:${port}/apis/ccompat/v6`
  let child
  async function restart() {
    await child?.end()
    const address = ['-Dquarkus.http.host=127.0.0.1', `-Dquarkus.http.port=${port}`]
    child = startJava([...QUICK_JVM, '-Xmx300m', ...address, '-jar', jar], { stdio: 'ignore' })
    await eventually(async () => (await fetch(`${url}/subjects`).catch(() => undefined))?.ok, 'the schema registry')
  }
  const kill = () => child?.end()
  t?.teardown(kill)
  await restart()
  return { url, kill, restart, freeze: () => child.kill('SIGSTOP'), thaw: () => child.kill('SIGCONT') }
}

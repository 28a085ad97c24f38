import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { delimiter, isAbsolute, join } from 'node:path'

const isInstalled = (program) =>
  isAbsolute(program)
    ? existsSync(program)
    : (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program)))

function install(packages) {
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' }
  // Another test file may be installing too.
  const apt = (...args) => spawnSync('apt-get', ['-qq', '-o', 'DPkg::Lock::Timeout=150', ...args], { env })
  apt('update')
  apt('install', '--yes', '--no-install-recommends', ...packages)
}

/** As root on Debian, installs each `{ program, debianPackage }` that is missing. Gives the packages that still are. */
export function installMissing(...programs) {
  const missing = () => programs.filter(({ program }) => !isInstalled(program)).map((each) => each.debianPackage)
  if (missing().length > 0 && process.getuid?.() === 0 && isInstalled('apt-get')) {
    console.error(`Installing ${missing().join(' ')} with apt-get.`)
    install(missing())
  }
  return missing()
}

/**
 * Tells whether a suite can run, given the programs that it needs: `if (!needs(t, …)) return`. If one cannot be
 * installed it records a skip, or under `CI=true` a failure.
 */
export function needs(t, ...programs) {
  const missing = installMissing(...programs)
  if (missing.length === 0) return true
  const advice = `needs: apt-get install ${missing.join(' ')}`
  if (process.env.CI === 'true') t.fail(advice)
  else t.pass('the suite', { skip: advice })
  return false
}

import { constants, type Stats } from 'node:fs'
import { access } from 'node:fs/promises'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { Fault } from '../../../lib/component/errors.js'
import type { Host } from '../../../lib/component/host.js'
import type { Split } from '../../../lib/component/split.js'
import { onFile } from '../file-fault.js'
import { finalPath, identityOf, identityOfDescriptor, lstatIfThere, statIfThere } from '../paths.js'
import { foldPath } from './spell.js'

export interface Target {
  /** With its links followed. */
  path: string
  old: Stats | undefined
}

/** What a stage's location stands for, where it is a file at all. */
async function identitiesOf({ kind, location }: Split['neighbours'][number], directory: string): Promise<string[]> {
  if (location === '-') return [identityOfDescriptor(kind === 'sink' ? 1 : 0)]
  const path = resolve(directory, location.replaceAll('{instance}', '0'))
  const stats = await statIfThere(path)
  if (kind === 'sink') return [foldPath(await finalPath(path)), ...(stats ? [identityOf(stats)] : [])]
  if (stats) return [identityOf(stats)]
  if (kind === 'operator' && !/^[^\s]*\*[^\s]*\.\w+$/.test(location)) return []
  const { glob } = await import('tinyglobby')
  const paths = await glob(location, { cwd: directory, absolute: true, expandDirectories: false })
  return (await Promise.all(paths.map(statIfThere))).flatMap((each) => (each ? [identityOf(each)] : []))
}

/** Only the rows tell which files a split writes, so each is checked as it begins against all that the flow uses. */
export async function claimer(
  to: string,
  { neighbours }: Split,
  host: Host,
): Promise<(path: string) => Promise<Target>> {
  const users = new Map<string, string>()
  for (const neighbour of neighbours) {
    // A location that the file system cannot make sense of is no file.
    for (const identity of await identitiesOf(neighbour, host.directory).catch(() => [])) {
      users.set(identity, `${neighbour.kind === 'sink' ? 'written' : 'read'} by "${neighbour.stage}"`)
    }
  }
  const { claimed } = host.share('files of splits', () => ({ claimed: new Map<string, string>(), close() {} }))
  const ours = `written as ${to}`

  const folders = new Map<string, Promise<string>>()

  /** Thousands of files may share a folder, whose links are followed only once. */
  async function locate(given: string): Promise<Target> {
    const old = await lstatIfThere(given)
    if (old?.isSymbolicLink()) return { path: await finalPath(given), old: await statIfThere(given) }
    const folder = folders.get(dirname(given)) ?? finalPath(dirname(given))
    folders.set(dirname(given), folder)
    return { path: join(await folder, basename(given)), old }
  }

  async function claim(given: string, name: string): Promise<Target> {
    const { path, old } = await locate(given)
    const identities = [foldPath(path), ...(old ? [identityOf(old)] : [])]
    const user = identities.map((identity) => users.get(identity) ?? claimed.get(identity)).find(Boolean)
    const hint = 'Give each output a place of its own, apart from the inputs.'
    if (user) throw new Fault(`${name} is also ${user}`, { hint })
    for (const identity of identities) claimed.set(identity, ours)
    if (old && !old.isFile()) throw new Fault(`${name} is there already, and is not a plain file`, { hint })
    // A rename would replace even a read-only file.
    if (old) await access(path, constants.W_OK)
    return { path, old }
  }
  return (path) => {
    const name = relative(host.directory, path)
    return onFile(name, () => claim(path, name))
  }
}

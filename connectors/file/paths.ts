import { fstatSync, type Stats } from 'node:fs'
import { lstat, readlink, realpath, stat } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { codeOf, ifAbsent } from '../../lib/component/errors.js'

export const statIfThere = (path: string): Promise<Stats | undefined> => stat(path).catch(ifAbsent(undefined))

export const lstatIfThere = (path: string): Promise<Stats | undefined> => lstat(path).catch(ifAbsent(undefined))

/** The same for every name of one file, hard links included. */
export const identityOf = ({ dev, ino }: Stats): string => `file ${dev}:${ino}`

/** The shell may have pointed standard input or output at a file that the flow also names. */
export function identityOfDescriptor(descriptor: number): string {
  const stats = fstatSync(descriptor)
  return stats.isFile() ? identityOf(stats) : `descriptor ${descriptor}`
}

/** The path with every symbolic link followed, even where its last parts do not exist yet. */
export async function finalPath(path: string): Promise<string> {
  try {
    return await realpath(path)
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error
  }
  const folder = await finalPath(dirname(path))
  const link = await readlink(path).catch(() => undefined)
  return link === undefined ? join(folder, basename(path)) : finalPath(resolve(folder, link))
}

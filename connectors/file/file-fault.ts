import { codeOf, Fault } from '../../lib/component/errors.js'

const explanations = new Map<unknown, [what: string, hint: string]>([
  ['ENOENT', ['there is no such file', 'Check the path.']],
  ['ENOTDIR', ['a part of the path is not a folder', 'Check the path.']],
  ['EACCES', ['permission is denied', 'Check who owns the file and its folder.']],
  ['EROFS', ['the file system is read-only', 'Write somewhere else.']],
  ['ENOSPC', ['the disk is full', 'Free some space and run again. Old outputs are as they were.']],
  ['EFBIG', ['the file is larger than the system allows', 'Raise the limit. Old outputs are as they were.']],
])

/** Runs file operations, and says in plain words why one failed. */
export async function onFile<T>(name: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work()
  } catch (cause) {
    const [what, hint] = explanations.get(codeOf(cause)) ?? []
    throw what ? new Fault(`${name}: ${what}`, { hint, cause }) : cause
  }
}

import { createHash, randomUUID } from 'node:crypto'
import { chmod, mkdir, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { Fault, ifAbsent } from '../../component/errors.js'
import { jobText } from '../../jobs/job-file.js'

const ABSENT = 'absent'

const versionOf = (content: string | Buffer) => createHash('sha256').update(content).digest('hex')

const versionAt = (path: string) => readFile(path).then(versionOf, ifAbsent(ABSENT))

export interface Stored {
  text: string
  /** Changes whenever the file's content does. */
  version: string
}

/** A file that is not there yet is empty. */
export async function readStored(path: string): Promise<Stored> {
  if (!(await stat(path).catch(ifAbsent(undefined)))) return { text: '', version: ABSENT }
  // In this order, a change between the two reads makes the next save fail instead of losing it.
  const version = await versionAt(path).catch(() => ABSENT)
  return { text: await jobText(path), version }
}

/** Replaces a file in one move, unless it is no longer at `version`. It keeps its mode, and a link stays a link. */
export async function saveStored(path: string, text: string, version: string): Promise<Stored> {
  const target = await realpath(path).catch(ifAbsent(path))
  const mode = (await stat(target).catch(ifAbsent(undefined)))?.mode
  const temporary = join(dirname(target), `.${basename(target)}.${randomUUID()}.tmp`)
  await mkdir(dirname(target), { recursive: true })
  try {
    await writeFile(temporary, text, { flag: 'wx', mode, flush: true })
    if (mode !== undefined) await chmod(temporary, mode)
    if ((await versionAt(target)) !== version) {
      const hint = 'Nothing was saved. Reload to take the file as it is now, which drops the changes made here.'
      throw new Fault(`${basename(path)} has changed since the console read it`, { hint })
    }
    await rename(temporary, target)
  } finally {
    await rm(temporary, { force: true })
  }
  return { text, version: versionOf(text) }
}

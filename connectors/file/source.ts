import { closeSync, openSync, readSync, type Stats, statSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { basename, dirname, isAbsolute, resolve } from 'node:path'
import { type ByteReader, readerOfStream } from '../../lib/component/byte-reader.js'
import { Fault } from '../../lib/component/errors.js'
import { type ByteInput, defineSource } from '../../lib/component/source.js'
import { nearestName } from '../../lib/data/names.js'
import { onFile } from './file-fault.js'
import { identityOf, statIfThere } from './paths.js'

const CLOSED = -1

/** A trip through the thread pool would double the time of reading a chunk, and be most of a small file's. */
async function readerOfFile(path: string): Promise<ByteReader> {
  let file = openSync(path, 'r')
  return {
    read: async (into) => readSync(file, into),
    readAt: (into, position) => readSync(file, into, { position }),
    async close() {
      const closing = file
      // Its number may go to another file, which a late read must not reach.
      file = CLOSED
      if (closing !== CLOSED) closeSync(closing)
    },
  }
}

function inputOf(name: string, path: string, stats: Stats): ByteInput {
  if (stats.isDirectory()) throw new Fault(`${name} is a folder`, { hint: `To read its files, write ${name}/*.csv.` })
  if (stats.isFile()) {
    return {
      name,
      size: stats.size,
      identity: identityOf(stats),
      open: () => onFile('opening', () => readerOfFile(path)),
    }
  }
  return { name, open: async () => readerOfStream((await import('./special-files.js')).readSpecial(path, stats)) }
}

async function missing(name: string, path: string): Promise<Fault> {
  const nearest = nearestName(basename(path), await readdir(dirname(path)).catch(() => []))
  const hint = nearest ? `Did you mean ${nearest}?` : `It was looked for in ${dirname(path)}.`
  return new Fault(`no file matches ${name}`, { hint, absent: true })
}

async function matchesOf(pattern: string, directory: string): Promise<string[]> {
  const { glob, escapePath } = await import('tinyglobby')
  // A folder such as "orders (2)" is meant as it is written.
  const [folder = ''] = /^[^*]*\//.exec(pattern) ?? []
  const literal = (await statIfThere(resolve(directory, folder))) ? folder : ''
  const options = { cwd: directory, absolute: isAbsolute(pattern), expandDirectories: false }
  return glob(escapePath(literal) + pattern.slice(literal.length), options)
}

export const fileSource = defineSource({
  name: 'file',
  summary: 'Reads a file, or the files of a glob in name order. Gzip is decompressed.',
  carries: 'bytes',
  options: (z) => z.strictObject({ from: z.string().min(1) }),
  open: ({ from }, { directory }) =>
    onFile(from, async () => {
      const path = resolve(directory, from)
      const stats = await statIfThere(path)
      if (stats) return [inputOf(from, path, stats)]
      const names = await matchesOf(from, directory)
      if (names.length === 0) throw await missing(from, path)
      return names.sort().map((name) => inputOf(name, resolve(directory, name), statSync(resolve(directory, name))))
    }),
})

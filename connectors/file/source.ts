import { readSync, type Stats } from 'node:fs'
import { open, readdir, stat } from 'node:fs/promises'
import { basename, dirname, isAbsolute, resolve } from 'node:path'
import { type ByteReader, readerOfStream } from '../../lib/component/byte-reader.js'
import { Fault } from '../../lib/component/errors.js'
import { type ByteInput, defineSource } from '../../lib/component/source.js'
import { nearestName } from '../../lib/data/names.js'
import { onFile } from './file-fault.js'
import { identityOf, statIfThere } from './paths.js'

async function readerOfFile(path: string): Promise<ByteReader> {
  const file = await open(path)
  // Reading a chunk takes a tenth of the time that decoding it does, and a trip through the thread pool would double that.
  return {
    read: async (into) => readSync(file.fd, into),
    readAt: (into, position) => readSync(file.fd, into, { position }),
    close: () => file.close(),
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
      return Promise.all(
        names.sort().map(async (name) => inputOf(name, resolve(directory, name), await stat(resolve(directory, name)))),
      )
    }),
})

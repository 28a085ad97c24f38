import { Readable, Writable } from 'node:stream'
import { flow } from 'millrace'

/** Reads a location, or bytes as from a pipe. Gives rows as arrays, error rows, and what the report says. */
export async function readCsv(input, { where, chunkBytes, threads = 1, lines, ...options } = {}) {
  const [objects, errors] = [[], []]
  const source = input.path ?? Readable.from([Buffer.from(input)])
  let port = flow('read', { errors: (rows) => void errors.push(...rows) }).from(source, {
    id: 'in',
    format: 'csv',
    ...options,
  })
  if (where) port = port.filter(where)
  if (lines) port = port.derive({ line: '_line' })
  const { stages, notes } = await port.to((rows) => void objects.push(...rows)).run({ chunkBytes, threads })
  const blank = stages.find(({ id }) => id === 'in').dropped.blank ?? 0
  return { names: Object.keys(objects[0] ?? {}), rows: objects.map(Object.values), errors, blank, notes }
}

export async function writeCsv(objects, options) {
  const parts = []
  const sink = new Writable({ write: (part, _, done) => done(null, parts.push(Buffer.from(part))) })
  await flow('write')
    .from(objects)
    .to(sink, { format: 'csv', ...options })
    .run()
  return Buffer.concat(parts).toString()
}

import { createReadStream, readFileSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { gzipSync } from 'node:zlib'
import { parseString, writeToString } from 'fast-csv'
import { flow } from 'millrace'
import t from 'tap'
import { chainFrom, rowsFrom, seeded, types } from './support/crossings.js'
import { workspace } from './support/workspace.js'

const RUNS = Number(process.env.FUZZ_RUNS ?? 100)
const FIRST_SEED = Number(process.env.FUZZ_SEED ?? 1)
const PATIENCE = Math.max(120_000, 1000 * RUNS)

t.setTimeout(PATIENCE)

const toJs = {
  int: (text) => (Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text)),
  decimal: Number,
  timestamp: (text) => new Date(text),
  bool: (text) => text === 'true',
  json: JSON.parse,
}

/** Every other null is left out. */
const entriesOf = (row) => Object.entries(row).filter(([, text]) => text !== null || row.id % 2 === 0)

const objectOf = (row) =>
  Object.fromEntries(entriesOf(row).map(([name, text]) => [name, text && (toJs[types[name]] ?? String)(text)]))

function jsonOf(row) {
  const spell = (name, text) => (['text', 'date', 'timestamp'].includes(types[name]) ? JSON.stringify(text) : text)
  return `{${entriesOf(row).map(([name, text]) => `"${name}":${spell(name, text)}`)}}`
}

/** The same rows in every format. */
async function sourcesOf(rows, { write, path }) {
  const csv = await writeToString(rows, { headers: true })
  const jsonl = rows.map(jsonOf).join('\n')
  const declared = { columns: types, nullValues: [''] }
  await flow().from(write('in.csv', csv), declared).to(path('in.avro')).run()
  const file = (name, content, options) => {
    if (content) write(name, content)
    return { name: options ? `declared ${name}` : name, from: () => path(name), options }
  }
  const piped = (name, format) => ({
    name: `piped ${name}`,
    from: () => createReadStream(path(name), { highWaterMark: 500 }),
    options: { format },
  })
  return [
    file('in.csv'),
    file('in.csv', csv, declared),
    file('in.csv.gz', gzipSync(csv)),
    file('in.jsonl', jsonl),
    file('in.jsonl', jsonl, { columns: types }),
    file('in.json', `[\n${rows.map(jsonOf).join(',\n')}\n]`),
    file('in.avro'),
    { name: 'objects', from: () => rows.map(objectOf) },
    piped('in.csv', 'csv'),
    piped('in.jsonl', 'jsonl'),
    piped('in.avro', 'avro'),
  ]
}

const parseExactly = (text) =>
  JSON.parse(text.replace(/:(-?\d{16,})(?:\.0+)?(?=[,}])/g, ':{"digits":"$1"}'), (_, value) =>
    value?.digits ? BigInt(value.digits) : value,
  )

const readers = {
  csv: (path) => parseString(readFileSync(path, 'utf8'), { headers: true }).toArray(),
  jsonl: (path) => readFileSync(path, 'utf8').split('\n').filter(Boolean).map(parseExactly),
  json: (path) => parseExactly(readFileSync(path, 'utf8')),
  avro: (path) => flow().from(path).toArray(),
}

/** One spelling for each value, however a format holds it. */
function canonical(type, value) {
  if (value === undefined || value === null || value === '') return null
  if (type === 'timestamp') return new Date(value).toISOString()
  if (type === 'decimal') return String(Number(value))
  if (type === 'int') return String(value).replace(/\.0+$/, '')
  return typeof value === 'object' ? JSON.stringify(value) : String(value)
}

const kindsInJson = { int: /number|bigint/, decimal: /number/, bool: /boolean/, json: /./ }

function differenceOf(rows, { rows: expected, columns }, isJson) {
  if (rows.length !== expected.length) return `${rows.length} rows, not ${expected.length}`
  for (const [i, row] of rows.entries()) {
    for (const name of new Set([...Object.keys(row), ...Object.keys(columns)])) {
      const type = columns[name]
      if (!type) return `a stray column ${name}`
      const [found, wanted] = [canonical(type, row[name]), canonical(type, expected[i][name])]
      if (found !== wanted) return `row ${i} has ${found} for ${name}, not ${wanted}`
      if (!isJson || row[name] === undefined) continue
      if (row[name] === '' || (found && !(kindsInJson[type] ?? /string/).test(typeof row[name])))
        return `row ${i} has the ${typeof row[name]} "${found}" for ${name}`
    }
  }
}

t.test('random chains agree with a model, in every format and at any chunk size', async (t) => {
  t.setTimeout(PATIENCE)
  const space = workspace(t)
  const rows = rowsFrom(seeded(0), 60)
  const sources = await sourcesOf(rows, space)
  const references = sources.filter(({ name }) => !name.startsWith('piped'))

  async function outputOf(source, chain, format, options) {
    const crossing = flow()
    const port = chain.add(crossing, crossing.from(source.from(), source.options))
    if (format === 'objects') return port.toArray(options)
    await port.to(space.path(`out.${format}`)).run(options)
    // An Avro file has a block for each chunk.
    return (format === 'avro' ? readers.avro : readFileSync)(space.path(`out.${format}`))
  }

  async function faultOf(source, chain, format, options) {
    const whole = await outputOf(source, chain, format, { threads: 1 })
    const written = format === 'objects' ? whole : await readers[format](space.path(`out.${format}`))
    const difference = differenceOf(written, chain, format.startsWith('json'))
    if (difference) return difference
    const keysOf = (rows) => rows.map((row) => Object.keys(row).sort())
    if (format === 'jsonl' && !isDeepStrictEqual(keysOf(written), keysOf(await outputOf(source, chain, 'objects'))))
      return 'its records and its objects lack different fields'
    const cut = await outputOf(source, chain, format, options)
    if (!isDeepStrictEqual(cut, whole)) return `it differs with ${JSON.stringify(options)}`
  }

  const faults = []
  for (let seed = FIRST_SEED; seed < FIRST_SEED + RUNS; seed++) {
    const random = seeded(seed)
    const chain = chainFrom(random, rows, references)
    const [source, format] = [random.pick(sources), random.pick([...Object.keys(readers), 'objects'])]
    // Starting workers is most of what a run costs.
    const options = { chunkBytes: random.pick([64, 300, 1000]), threads: seed % 25 === 0 ? 2 : 1 }
    const fault = await faultOf(source, chain, format, options).catch((thrown) => thrown.message)
    if (fault) faults.push(`seed ${seed}: ${source.name} > ${chain.name} > ${format}: ${fault}`)
  }
  t.same(faults, [])
})

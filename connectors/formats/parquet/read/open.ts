import type { ByteFile, DiskFile } from '../../../../lib/component/byte-reader.js'
import { Fault } from '../../../../lib/component/errors.js'
import type { Opened, ReadingHost } from '../../../../lib/component/format.js'
import type { Column } from '../../../../lib/component/schema.js'
import { namesMatching, suggestName } from '../../../../lib/data/names.js'
import { hasNanoseconds, TOO_FINE } from '../leaf.js'
import { type Field, shapeOf } from '../shape.js'
import { type Footer, narrowed, readFooter } from './footer.js'
import type { ColumnChunk } from './pages.js'
import { batchesOf, type RowGroup } from './row-group.js'

/** A thread takes a row group whole. Those of a file with larger ones are read a page at a time instead. */
const MOST_CHUNK_ROWS = 1 << 18
const MOST_CHUNK_BYTES = 32 << 20
const SAMPLE_ROWS = 10_000

/** Whether the first values of a column of nanoseconds have digits that a timestamp has no room for. */
function isFinerThanMicroseconds(file: ByteFile, { columns: [{ name, elements }], groups }: Footer): boolean {
  const fields = new Map([[name, { elements, nanosAsText: false }]])
  let seen = 0
  for (const group of groups) {
    for (const { batch, bad = [] } of batchesOf({ ...group, fields }, file.slice, '', 1)) {
      if (bad.some(({ problem }) => problem.code === TOO_FINE)) return true
      seen += batch.size
      if (seen >= SAMPLE_ROWS) return false
    }
  }
  return false
}

function fieldsOf(file: ByteFile, footer: Footer, host: ReadingHost): Map<string, Field> {
  const declared = host.declared.flatMap((name) =>
    namesMatching(
      name,
      footer.columns.map(({ name }) => name),
    ),
  )
  return new Map(
    footer.columns.map((column) => {
      const { name, elements } = column
      const isTimestamp = hasNanoseconds(elements[0]) && elements[0].repetition_type !== 'REPEATED'
      if (!isTimestamp || declared.includes(name)) return [name, { elements, nanosAsText: true }]
      const nanosAsText = isFinerThanMicroseconds(file, narrowed(footer, [column]))
      if (nanosAsText) host.note(`${name} is read as text, to keep its nanoseconds`)
      return [name, { elements, nanosAsText }]
    }),
  )
}

function columnsNamed({ columns }: Footer, wanted: string[]): Footer['columns'] {
  const names = columns.map(({ name }) => name)
  const found = wanted.flatMap((name, i) => {
    const matches = namesMatching(name, names)
    if (matches.length > 0) return matches
    throw new Fault(`unknown column ${name}`, { hint: suggestName(name, names, 'columns'), path: ['only', i] })
  })
  return columns.filter(({ name }) => found.includes(name))
}

function columnOf([name, field]: [string, Field]): Column {
  const { kind, leaves } = shapeOf(field)
  const { type, decimal } = kind === 'leaf' ? leaves[0] : { type: 'json' as const, decimal: undefined }
  const room = decimal && { digits: Math.max(1, decimal.precision - decimal.scale), scale: decimal.scale }
  return { name, type, parquet: { field, stored: { type, ...room } } }
}

/** A row group's chunks side by side, in a buffer that any thread can read. */
function gathered(file: DiskFile, stored: ColumnChunk[], host: ReadingHost) {
  let length = 0
  const chunks = stored.map((chunk) => {
    const start = length
    length += chunk.end - chunk.start
    return { ...chunk, start, end: length }
  })
  const bytes = host.chunkBuffer(length)
  for (const [i, { start, end }] of chunks.entries()) file.fill(bytes.subarray(start, end), stored[i].start)
  return { bytes, chunks }
}

const fitsChunk = ({ rows, chunks }: Footer['groups'][number]) =>
  rows <= MOST_CHUNK_ROWS && chunks.reduce((sum, { size }) => sum + size, 0) <= MOST_CHUNK_BYTES

export async function openParquet(only: string[] | undefined, host: ReadingHost): Promise<Opened<RowGroup>> {
  const file = await host.file()
  const whole = readFooter(file)
  const footer = only ? narrowed(whole, columnsNamed(whole, only)) : whole
  const fields = fieldsOf(file, footer, host)
  const schema = { columns: Array.from(fields, columnOf) }

  function* chunks() {
    for (const group of footer.groups) {
      const { bytes, chunks } = gathered(file, group.chunks, host)
      yield { bytes, layout: { fields, rows: group.rows, chunks } }
    }
  }

  async function* batches() {
    let line = 1
    for (const group of footer.groups) {
      yield* batchesOf({ ...group, fields }, file.slice, host.source, line)
      line += group.rows
    }
  }

  return footer.groups.every(fitsChunk) ? { schema, chunks: chunks() } : { schema, batches: batches() }
}

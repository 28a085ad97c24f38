import type { SchemaElement } from 'hyparquet'
import type { ByteFile } from '../../../../lib/component/byte-reader.js'
import type { Opened, ReadingHost } from '../../../../lib/component/format.js'
import type { Column } from '../../../../lib/component/schema.js'
import { namesMatching } from '../../../../lib/data/names.js'
import { columnNames } from '../../csv/header.js'
import { hasNanoseconds, TOO_FINE } from '../leaf.js'
import { type Field, shapeOf } from '../shape.js'
import { type Footer, readFooter } from './footer.js'
import { batchesOf, type RowGroup } from './row-group.js'

/** A thread takes a row group whole. Those of a file with larger ones are read a page at a time instead. */
const MOST_CHUNK_ROWS = 1 << 18
const MOST_CHUNK_BYTES = 32 << 20
const SAMPLE_ROWS = 10_000

/** Whether the first values of a column of nanoseconds have digits that a timestamp has no room for. */
function isFinerThanMicroseconds(file: ByteFile, { groups }: Footer, elements: SchemaElement[], leaf: number): boolean {
  const fields = new Map([[elements[0].name, { elements, nanosAsText: false }]])
  let seen = 0
  for (const { rows, chunks } of groups) {
    for (const { batch, bad = [] } of batchesOf({ fields, rows, chunks: [chunks[leaf]] }, file.slice, '', 1)) {
      if (bad.some(({ problem }) => problem.code === TOO_FINE)) return true
      seen += batch.size
      if (seen >= SAMPLE_ROWS) return false
    }
  }
  return false
}

function fieldsOf(file: ByteFile, footer: Footer, host: ReadingHost): Map<string, Field> {
  const given = footer.columns.map(([{ name }]) => name)
  const names = new Set(given).size === given.length ? given : columnNames(given, [given.map(() => 'used')])
  const declared = host.declared.flatMap((name) => namesMatching(name, names))
  let leaves = 0
  return new Map(
    footer.columns.map((elements, i) => {
      const leaf = leaves
      leaves += elements.filter((element) => !element.num_children).length
      const isTimestamp = hasNanoseconds(elements[0]) && elements[0].repetition_type !== 'REPEATED'
      if (!isTimestamp || declared.includes(names[i])) return [names[i], { elements, nanosAsText: true }]
      const nanosAsText = isFinerThanMicroseconds(file, footer, elements, leaf)
      if (nanosAsText) host.note(`${names[i]} is read as text, to keep its nanoseconds`)
      return [names[i], { elements, nanosAsText }]
    }),
  )
}

function columnOf([name, field]: [string, Field]): Column {
  const { kind, leaves } = shapeOf(field)
  const { type, decimal } = kind === 'leaf' ? leaves[0] : { type: 'json' as const, decimal: undefined }
  const room = decimal && { digits: Math.max(1, decimal.precision - decimal.scale), scale: decimal.scale }
  return { name, type, parquet: { field, stored: { type, ...room } } }
}

function spanOf({ chunks }: Footer['groups'][number]) {
  const start = chunks.reduce((least, chunk) => Math.min(least, chunk.start), Number.POSITIVE_INFINITY)
  return { start, end: chunks.reduce((most, chunk) => Math.max(most, chunk.end), start) }
}

export async function openParquet(host: ReadingHost): Promise<Opened<RowGroup>> {
  const file = await host.file()
  const footer = readFooter(file)
  const fields = fieldsOf(file, footer, host)
  const schema = { columns: Array.from(fields, columnOf) }

  function* chunks() {
    for (const group of footer.groups) {
      const { start, end } = spanOf(group)
      const moved = group.chunks.map((chunk) => ({ ...chunk, start: chunk.start - start, end: chunk.end - start }))
      yield { bytes: file.slice(start, end), layout: { fields, rows: group.rows, chunks: moved } }
    }
  }

  async function* batches() {
    let line = 1
    for (const group of footer.groups) {
      yield* batchesOf({ ...group, fields }, file.slice, host.source, line)
      line += group.rows
    }
  }

  const fitsChunk = (group: Footer['groups'][number]) =>
    group.rows <= MOST_CHUNK_ROWS && Math.max(group.size, spanOf(group).end - spanOf(group).start) <= MOST_CHUNK_BYTES
  return footer.groups.every(fitsChunk) ? { schema, chunks: chunks() } : { schema, batches: batches() }
}

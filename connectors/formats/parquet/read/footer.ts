import type { FileMetaData, SchemaElement, RowGroup as StoredGroup } from 'hyparquet'
import { parquetMetadata, parquetSchema } from 'hyparquet/src/metadata.js'
import type { ByteFile } from '../../../../lib/component/byte-reader.js'
import { Fault, messageOf } from '../../../../lib/component/errors.js'
import { bufferOf } from '../../../../lib/data/convert.js'
import { columnNames } from '../../csv/header.js'
import { compressionOf } from '../codecs.js'
import { elementsOf, type LeafColumn, shapeOf } from '../shape.js'
import type { ColumnChunk } from './pages.js'
import { damaged } from './row-group.js'

const MOST_FOOTER_BYTES = 256 << 20
const MOST_DEPTH = 100

export interface Footer {
  /** The top-level columns, each with the places of its leaves among a row group's chunks. */
  columns: { name: string; elements: SchemaElement[]; leaves: number[] }[]
  /** Those that have rows. */
  groups: { rows: number; chunks: ColumnChunk[] }[]
}

/** The footer that a file with only these columns would have. */
export function narrowed({ groups }: Footer, columns: Footer['columns']): Footer {
  const leaves = columns.flatMap((column) => column.leaves)
  return {
    columns: columns.map((column) => ({ ...column, leaves: column.leaves.map((leaf) => leaves.indexOf(leaf)) })),
    groups: groups.map(({ rows, chunks }) => ({ rows, chunks: leaves.map((leaf) => chunks[leaf]) })),
  }
}

function footerBytes(file: ByteFile): Uint8Array {
  const text = (start: number) => bufferOf(file.slice(start, start + 4)).toString('latin1')
  const [first, last] = file.size < 4 ? [] : [text(0), text(file.size - 4)]
  if (first === 'PARE') throw new Fault('it is encrypted', { hint: 'Write it again with no encryption.' })
  if (first !== 'PAR1') {
    const what = file.size === 0 ? 'it is empty, and so is not a Parquet file' : 'it is not a Parquet file'
    throw new Fault(what, { hint: 'If it is something else, set format (--input-format).' })
  }
  if (last !== 'PAR1' || file.size < 12) throw damaged('it ends too soon, with no footer')
  const length = bufferOf(file.slice(file.size - 8, file.size)).readUInt32LE()
  if (length > Math.min(file.size - 12, MOST_FOOTER_BYTES)) throw damaged(`its footer states ${length} bytes`)
  return file.slice(file.size - 8 - length, file.size)
}

function chunkOf({ meta_data: meta, file_path: path, crypto_metadata: crypto }: StoredGroup['columns'][number]) {
  if (!meta || path || crypto) {
    throw new Fault('it has columns that are encrypted, or kept in other files', {
      hint: 'Write it as one plain file.',
    })
  }
  if (!compressionOf(meta.codec)) {
    const hint = 'Write it with snappy, zstd, gzip, brotli or LZ4_RAW.'
    throw new Fault(`its compression, ${meta.codec}, cannot be read`, { hint })
  }
  // Some writers give 0 for a page that is not there.
  const starts = [meta.dictionary_page_offset, meta.data_page_offset].map(Number).filter((start) => start > 0)
  const start = Math.min(...starts)
  const [length, size] = [meta.total_compressed_size, meta.total_uncompressed_size].map(Number)
  return { start, end: start + length, size: Math.max(length, size), codec: meta.codec }
}

function footerOf(metadata: FileMetaData, fileSize: number): Footer {
  const trees = parquetSchema(metadata).children
  const given = trees.map(({ element }) => element.name)
  const names = new Set(given).size === given.length ? given : columnNames(given, [given.map(() => 'used')])
  const leaves: LeafColumn[] = []
  const columns = trees.map(elementsOf).map((elements, i) => ({
    name: names[i],
    elements,
    leaves: shapeOf({ elements, nanosAsText: true }).leaves.map((leaf) => leaves.push(leaf) - 1),
  }))
  if (leaves.some(({ path }) => path.length > MOST_DEPTH)) throw new Error(`it nests over ${MOST_DEPTH} levels deep`)
  const groups = metadata.row_groups
    .filter(({ num_rows: rows }) => rows > 0)
    .map(({ num_rows: rows, columns: stored }) => {
      const chunks = stored.map(chunkOf)
      const isSound = ({ start, end }: ColumnChunk, i: number) =>
        start < end && end <= fileSize && stored[i].meta_data?.type === leaves[i].physical
      if (chunks.length !== leaves.length || leaves.length === 0 || !chunks.every(isSound)) {
        throw new Error('a row group does not match the schema, or lies outside the file')
      }
      return { rows: Number(rows), chunks }
    })
  const rows = groups.reduce((sum, group) => sum + group.rows, 0)
  if (rows < metadata.num_rows) throw new Error(`its row groups have ${rows} of its ${metadata.num_rows} rows`)
  return { columns, groups }
}

export function readFooter(file: ByteFile): Footer {
  const bytes = footerBytes(file)
  try {
    return footerOf(parquetMetadata(bytes, { geoparquet: false }), file.size)
  } catch (thrown) {
    throw thrown instanceof Fault ? thrown : damaged(`its footer cannot be read (${messageOf(thrown)})`)
  }
}

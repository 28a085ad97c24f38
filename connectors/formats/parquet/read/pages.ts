import { parquetHeader } from 'hyparquet/src/column.js'
import { readDataPage } from 'hyparquet/src/datapage.js'
import type { ColumnDecoder, CompressionCodec, DataPageHeader, Encoding, PageHeader } from 'hyparquet/src/types.js'
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js'
import { writePlain } from 'hyparquet-writer/src/plain.js'
import { Fault } from '../../../../lib/component/errors.js'
import { viewOf } from '../../../../lib/data/byte-writer.js'
import { checksumOf, compressionOf } from '../codecs.js'
import { bitsFor, countOf, type LeafColumn } from '../shape.js'
import { endsTooSoon } from './plain.js'
import { isOneRun, MOST_BITS, RunReader } from './runs.js'

const MOST_PAGE_BYTES = 1 << 30
const MOST_PAGE_VALUES = 1 << MOST_BITS
/** A header may hold a page's least and greatest value, which few writers cut short. */
const HEADER_BYTES = [1 << 10, 1 << 16, 1 << 24]

/** The bytes of one column of one row group. */
export interface ColumnChunk {
  start: number
  end: number
  /** Its bytes once expanded. */
  size: number
  codec: CompressionCodec
}

export type Slice = (start: number, end: number) => Uint8Array

export interface Page {
  isDictionary: boolean
  /** Nulls and empty lists are entries too. */
  entries: number
  /** Left out where every entry has a value. */
  definitions?: Int32Array
  repetitions?: Int32Array
  /** The values in the plain encoding, or their places in the dictionary. */
  values: Uint8Array | RunReader
}

function headerAt(slice: Slice, start: number, end: number, attempt = 0): { header: PageHeader; length: number } {
  const last = Math.min(start + HEADER_BYTES[attempt], end)
  const reader = { view: viewOf(slice(start, last)), offset: 0 }
  try {
    return { header: parquetHeader(reader), length: reader.offset }
  } catch (error) {
    if (last === end || attempt + 1 === HEADER_BYTES.length) throw error
    return headerAt(slice, start, end, attempt + 1)
  }
}

function expand(bytes: Uint8Array, size: number, codec: CompressionCodec): Uint8Array {
  const expanded = size === 0 ? bytes.subarray(0, 0) : (compressionOf(codec)?.expand(bytes, size) as Uint8Array)
  if (expanded.length !== size) throw new Error(`a page has ${expanded.length} bytes, and should have ${size}`)
  return new Uint8Array(expanded.buffer, expanded.byteOffset, size)
}

/** The library reads the rarer encodings, and its values are written again as plain ones. */
function asPlain(bytes: Uint8Array, count: number, encoding: Encoding, { physical, width }: LeafColumn): Uint8Array {
  if (count === 0 || (encoding === 'PLAIN' && physical !== 'BOOLEAN')) return bytes
  const decoder = {
    type: physical,
    element: { name: '', type_length: width },
    schemaPath: [],
  } as unknown as ColumnDecoder
  const { dataPage } = readDataPage(bytes, { num_values: count, encoding } as DataPageHeader, decoder)
  if (physical === 'BOOLEAN') return Uint8Array.from(dataPage as number[])
  const writer = new ByteWriter()
  writePlain(writer, dataPage, physical, width)
  return writer.getBytes()
}

/** `parts` are the bytes of the repetition levels, the definition levels and the values. */
function dataPage(parts: Uint8Array[], entries: number, encoding: Encoding, column: LeafColumn): Page {
  const { maxRepetition, maxDefinition } = column
  const levels = (bytes: Uint8Array, max: number) => new RunReader(bytes, bitsFor(max)).take(entries)
  const repetitions = maxRepetition > 0 ? levels(parts[0], maxRepetition) : undefined
  const isFull = maxDefinition === 0 || isOneRun(parts[1], maxDefinition, entries)
  const definitions = isFull ? undefined : levels(parts[1], maxDefinition)
  const count = definitions ? countOf(definitions, maxDefinition) : entries
  const bytes = parts[2]
  const values = encoding.endsWith('DICTIONARY')
    ? new RunReader(bytes.subarray(1), count === 0 ? 0 : bytes[0])
    : asPlain(bytes, count, encoding, column)
  return { isDictionary: false, entries, repetitions, definitions: count < entries ? definitions : undefined, values }
}

function decodePage(header: PageHeader, stored: Uint8Array, codec: CompressionCodec, column: LeafColumn) {
  const { uncompressed_page_size: size, data_page_header: first, data_page_header_v2: second } = header
  const entries = (first ?? second ?? header.dictionary_page_header)?.num_values
  if (entries === undefined) return undefined
  if (size > MOST_PAGE_BYTES || entries > MOST_PAGE_VALUES) {
    const hint = `A page may have 1 GiB and ${MOST_PAGE_VALUES} values. If the file is sound, write it with smaller pages.`
    throw new Fault(`a page states ${size} bytes and ${entries} values, which is too many`, { hint })
  }
  if (second) {
    const middle = second.repetition_levels_byte_length
    const end = middle + second.definition_levels_byte_length
    const values = expand(stored.subarray(end), size - end, second.is_compressed ? codec : 'UNCOMPRESSED')
    return dataPage(
      [stored.subarray(0, middle), stored.subarray(middle, end), values],
      entries,
      second.encoding,
      column,
    )
  }
  let rest = expand(stored, size, codec)
  if (!first) return { isDictionary: true, entries, values: asPlain(rest, entries, 'PLAIN', column) }
  const encodings = [first.repetition_level_encoding, first.definition_level_encoding]
  const levels = [column.maxRepetition, column.maxDefinition].map((max, i) => {
    if (max > 0 && encodings[i] !== 'RLE') throw new Error(`its levels are ${encodings[i]}, which is obsolete`)
    const part = rest.subarray(0, max === 0 ? 0 : 4 + viewOf(rest).getUint32(0, true))
    rest = rest.subarray(part.length)
    return part.subarray(4)
  })
  return dataPage([...levels, rest], entries, first.encoding, column)
}

/** Reads and expands one page at a time. */
export function* pagesOf(slice: Slice, { start, end, codec }: ColumnChunk, column: LeafColumn): Generator<Page> {
  for (let at = start; at < end; ) {
    const { header, length } = headerAt(slice, at, end)
    const next = at + length + header.compressed_page_size
    if (!(next >= at + length && next <= end)) throw endsTooSoon()
    const stored = slice(at + length, next)
    if (header.crc !== undefined && header.crc !== checksumOf(stored)) throw new Error('a page fails its checksum')
    const page = decodePage(header, stored, codec, column)
    if (page) yield page
    at = next
  }
}

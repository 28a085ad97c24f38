import type { ColumnMetaData } from 'hyparquet/src/types.js'
import { ByteWriter as LibraryWriter } from 'hyparquet-writer/src/bytewriter.js'
import { writePageHeader } from 'hyparquet-writer/src/datapage.js'
import { ByteWriter } from '../../../../lib/data/byte-writer.js'
import { allocate } from '../../../../lib/data/scratch.js'
import { type CodecName, checksumOf, codecs } from '../codecs.js'
import { bitsFor, countOf, type LeafColumn } from '../shape.js'
import { dictionaryOf } from './dictionary.js'
import type { Piece } from './piece.js'
import { writeRun, writeRuns } from './runs.js'
import { boundsOf } from './statistics.js'
import { append } from './strip.js'
import { spelledOut, writtenTo } from './words.js'

type PageHeader = Parameters<typeof writePageHeader>[1]

const page = new ByteWriter()

/** Whether every level is the first. This is many times faster than a loop. */
const areAllSame = (levels: Uint8Array) => Buffer.compare(levels.subarray(1), levels.subarray(0, -1)) === 0

function writeLevels(levels: Uint8Array, max: number): void {
  if (max === 0) return
  const start = page.length
  page.reserve(4)
  page.length += 4
  if (areAllSame(levels)) writeRun(page, levels[0], levels.length, bitsFor(max))
  else {
    const widened = allocate(Int32Array, levels.length)
    widened.set(levels)
    writeRuns(page, widened, bitsFor(max))
  }
  page.view.setUint32(start, page.length - start - 4, true)
}

function writeBits(booleans: Uint8Array): void {
  const bits = new Uint8Array(Math.ceil(booleans.length / 8))
  for (let i = 0; i < booleans.length; i++) bits[i >> 3] |= booleans[i] << (i & 7)
  append(page, bits)
}

/** Appends a piece as a page, after one for its dictionary if it has any. `offset` is the place of `out` in the file. */
export function writeColumnChunk(
  out: ByteWriter,
  offset: number,
  piece: Piece,
  leaf: LeafColumn,
  codec: CodecName,
): ColumnMetaData {
  const { repetitions, definitions, values, picks } = piece
  const start = out.length
  let expandedSize = 0
  function writePage(bytes: Uint8Array, header: Pick<PageHeader, 'type'> & Partial<PageHeader>): void {
    const stored = codecs[codec].compression.compress(bytes)
    const sizes = { uncompressed_page_size: bytes.length, compressed_page_size: stored.length }
    const writer = new LibraryWriter(64)
    writePageHeader(writer, { ...header, ...sizes, crc: checksumOf(stored) })
    append(out, writer.getBytes())
    append(out, stored)
    expandedSize += writer.offset + bytes.length
  }

  const isFull = definitions[0] === leaf.maxDefinition && areAllSame(definitions)
  const count = isFull ? definitions.length : countOf(definitions, leaf.maxDefinition)
  const dictionary = dictionaryOf(piece, count, leaf.width)
  page.length = 0
  writeLevels(repetitions, leaf.maxRepetition)
  writeLevels(definitions, leaf.maxDefinition)
  if (dictionary) {
    const dictionary_page_header = { num_values: dictionary.count, encoding: 'PLAIN' } as const
    writePage(dictionary.words, { type: 'DICTIONARY_PAGE', dictionary_page_header })
    const bits = Math.max(1, bitsFor(dictionary.count - 1))
    append(page, Uint8Array.of(bits))
    writeRuns(page, dictionary.indices, bits)
  } else if (leaf.physical === 'BOOLEAN') writeBits(values)
  else append(page, picks.length > 0 ? spelledOut(values, picks, leaf.width) : values)

  const dataStart = out.length
  const encoding = dictionary ? 'RLE_DICTIONARY' : 'PLAIN'
  const levels = { definition_level_encoding: 'RLE', repetition_level_encoding: 'RLE' } as const
  writePage(writtenTo(page), {
    type: 'DATA_PAGE',
    data_page_header: { num_values: definitions.length, encoding, ...levels },
  })
  return {
    type: leaf.physical,
    encodings: dictionary ? ['PLAIN', 'RLE', encoding] : ['PLAIN', 'RLE'],
    path_in_schema: leaf.path,
    codec: codecs[codec].id,
    num_values: BigInt(definitions.length),
    total_uncompressed_size: BigInt(expandedSize),
    total_compressed_size: BigInt(out.length - start),
    data_page_offset: BigInt(offset + dataStart),
    dictionary_page_offset: dictionary && BigInt(offset + start),
    statistics: { null_count: BigInt(definitions.length - count), ...boundsOf(dictionary?.words ?? values, leaf) },
  }
}

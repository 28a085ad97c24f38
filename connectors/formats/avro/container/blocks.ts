import { Fault, messageOf } from '../../../../lib/component/errors.js'
import type { Chunk, DecodedChunk } from '../../../../lib/component/format.js'
import { bufferOf } from '../../../../lib/data/convert.js'
import { TooLarge } from '../../../compression.js'
import { Cursor, Damage, joinInScratch, Overflow, Overrun } from '../datum/binary.js'
import { decodeRuns } from '../datum/decode.js'
import type { Guard } from '../datum/runs.js'
import { parseSchema, parseWriterSchema } from '../schema/schema.js'
import { codecs } from './codecs.js'
import { type Header, incompleteHint, SYNC_BYTES } from './header.js'

export interface AvroLayout extends Header {
  /** The reader's schema, if one was given. */
  readAs: string | undefined
}

/** Roughly the memory that a field takes in its vector. */
const CELL_BYTES = 8
const LEAST_ROOM = 128 << 20

const raiseHint = 'If the file is sound, raise maxRecordBytes.'

const damaged = (what: string, line: number) =>
  new Fault(`the file is damaged: ${what}`, { hint: incompleteHint, line })

const tooLong = (limit: number, line: number) =>
  new Fault(`a block of records is longer than ${limit} bytes`, { hint: raiseHint, line })

const tooMany = (room: number, line: number) =>
  new Fault(`the records here would take more than ${room} bytes of memory`, { hint: raiseHint, line })

/** A block's marker is sixteen bytes that data is unlikely to hold. */
export function cut(bytes: Uint8Array, { sync }: AvroLayout): number {
  const found = bufferOf(bytes).lastIndexOf(sync)
  return found < 0 ? 0 : found + SYNC_BYTES
}

/** The next block, expanded, or nothing if only a part of it is here. `line` is its first record. */
function readBlock(cursor: Cursor, { layout, maxRecordBytes }: Chunk<AvroLayout>, line: number) {
  const start = cursor.at
  try {
    const [count, length] = [Number(cursor.long()), Number(cursor.long())]
    if (count < 0 || length < 0) throw new Damage('a block has a negative size')
    if (cursor.at - start + length + SYNC_BYTES > maxRecordBytes) throw new TooLarge(maxRecordBytes)
    const stored = cursor.bytes.subarray(cursor.take(length), cursor.at)
    const marker = cursor.buffer.subarray(cursor.take(SYNC_BYTES), cursor.at)
    if (!marker.equals(layout.sync)) throw new Damage("a block does not end with the file's marker")
    return { count, bytes: codecs[layout.codec].expand(stored, maxRecordBytes) }
  } catch (thrown) {
    if (thrown instanceof TooLarge) throw tooLong(maxRecordBytes, line)
    if (thrown instanceof Overrun) return undefined
    const context = thrown instanceof Damage ? '' : `a ${layout.codec} block cannot be expanded: `
    throw damaged(context + messageOf(thrown), line)
  }
}

/** The whole blocks at the start of a chunk, up to the first fault, and the memory that they and their cells take. */
function readBlocks(chunk: Chunk<AvroLayout>, width: number, enough: number, room: number) {
  const cursor = new Cursor(chunk.bytes)
  const blocks: { count: number; bytes: Uint8Array }[] = []
  const found = { blocks, consumed: 0, lines: 0, weight: 0, fault: undefined as unknown }
  try {
    while (found.consumed < chunk.bytes.length && found.weight < enough) {
      const block = readBlock(cursor, chunk, found.lines)
      if (!block && !chunk.last) break
      if (!block) throw new Fault('the file ends inside a block', { hint: incompleteHint, line: found.lines })
      const weight = found.weight + block.bytes.length + block.count * (width + 2) * CELL_BYTES
      if (weight > room) throw tooMany(room, found.lines)
      blocks.push(block)
      Object.assign(found, { consumed: cursor.at, lines: found.lines + block.count, weight })
    }
  } catch (fault) {
    found.fault = fault
  }
  return found
}

/** Decodes whole blocks until they take `enough` memory, and gives roughly what they took as `weight`. */
export function decodeBlocks(
  chunk: Chunk<AvroLayout>,
  enough = Number.POSITIVE_INFINITY,
): DecodedChunk & { weight: number } {
  const { layout, source } = chunk
  const writer = parseWriterSchema(layout.schema)
  const reader = layout.readAs === undefined ? undefined : parseSchema(layout.readAs)
  const room = Math.max(2 * chunk.maxRecordBytes, LEAST_ROOM)
  const { blocks, consumed, lines, weight, fault } = readBlocks(chunk, (reader ?? writer).fields.length, enough, room)

  const bytes = joinInScratch(blocks.map((block) => block.bytes))
  const bounds: number[] = []
  for (const block of blocks) bounds.push(bounds.at(-1) ?? 0, (bounds.at(-1) ?? 0) + block.bytes.length)
  const guard: Guard = {
    room: (_, left) => Math.min(left, room - weight),
    damaged(damage, { row }) {
      throw damage instanceof Overflow ? tooMany(room, row) : damaged(damage.message, row)
    },
  }
  const counts = blocks.map(({ count }) => count)
  const { batch, bad, room: left } = decodeRuns({ bytes, bounds, counts }, { writer, reader, source }, guard)
  // Damage to an earlier record comes first, wherever the chunk was cut.
  if (fault) throw fault
  return { batch, bad, consumed, lines, weight: room - Math.min(left, room) }
}

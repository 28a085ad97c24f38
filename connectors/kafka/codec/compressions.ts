import { joinBytes, viewOf } from '../../../lib/data/byte-writer.js'
import { type Compression as Codec, gzip, lz4Block, lz4Library, snappy, TooLarge, zstd } from '../../compression.js'
import type { Compression } from './types.js'

/** The framing of snappy-java: a mark, two version numbers, then raw blocks, each after its length. */
const SNAPPY_HEADER = Uint8Array.of(0x82, 0x53, 0x4e, 0x41, 0x50, 0x50, 0x59, 0, 0, 0, 0, 1, 0, 0, 0, 1)
const SNAPPY_MARK = SNAPPY_HEADER.subarray(0, 8)
const SNAPPY_BLOCK = 1 << 16

function blockAt(bytes: Uint8Array, start: number, length: number): Uint8Array {
  if (start + length > bytes.length) throw new Error('a compressed block is cut short')
  return bytes.subarray(start, start + length)
}

const joined = (blocks: Uint8Array[]): Uint8Array => (blocks.length === 1 ? blocks[0] : joinBytes(blocks))

const framedSnappy: Codec = {
  compress(bytes) {
    const pieces: Uint8Array[] = [SNAPPY_HEADER]
    for (let at = 0; at < bytes.length; at += SNAPPY_BLOCK) {
      const block = snappy.compress(bytes.subarray(at, at + SNAPPY_BLOCK))
      const length = Buffer.allocUnsafe(4)
      length.writeUInt32BE(block.length)
      pieces.push(length, block)
    }
    return joinBytes(pieces)
  },
  expand(bytes, limit) {
    // librdkafka writes one raw block.
    if (SNAPPY_MARK.some((byte, at) => bytes[at] !== byte)) return snappy.expand(bytes, limit)
    const view = viewOf(bytes)
    const blocks: Uint8Array[] = []
    for (let at = SNAPPY_HEADER.length, left = limit; at < bytes.length; at += 4 + view.getUint32(at)) {
      const block = snappy.expand(blockAt(bytes, at + 4, view.getUint32(at)), left)
      left -= block.length
      blocks.push(block)
    }
    return joined(blocks)
  },
}

const LZ4_MARK = 0x184d2204
const LZ4_FLAG = { independent: 0x20, blockChecksums: 0x10, contentSize: 0x08 }
const LZ4_STORED = 2 ** 31

const lz4: Codec = {
  compress: (bytes) => lz4Library().compressFrameSync(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)),
  /** Block by block, since the library's reader of frames takes no limit. The batch's checksum covers the frame's. */
  expand(bytes, limit) {
    const view = viewOf(bytes)
    const flags = view.getUint8(4)
    if (view.getUint32(0, true) !== LZ4_MARK || !(flags & LZ4_FLAG.independent)) {
      throw new Error('it is not an LZ4 frame of independent blocks')
    }
    const largest = 1 << (8 + 2 * ((view.getUint8(5) >> 4) & 7))
    const blocks: Uint8Array[] = []
    let size = 0
    for (let at = flags & LZ4_FLAG.contentSize ? 15 : 7; view.getUint32(at, true) !== 0; ) {
      const word = view.getUint32(at, true)
      const stored = blockAt(bytes, at + 4, word % LZ4_STORED)
      const block = word >= LZ4_STORED ? stored : lz4Block.expand(stored, largest)
      size += block.length
      if (size > limit) throw new TooLarge(limit)
      blocks.push(block)
      at += 4 + stored.length + (flags & LZ4_FLAG.blockChecksums ? 4 : 0)
    }
    return joined(blocks)
  },
}

/** Each compression as Kafka's Java client frames it. */
export const codecs: Record<Exclude<Compression, 'none'>, Codec> = { gzip, snappy: framedSnappy, lz4, zstd }

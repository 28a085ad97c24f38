import type { CompressionCodec } from 'hyparquet'
import { onDemand } from '../../../lib/data/on-demand.js'
import { brotli, type Compression, gzip, lz4Block, snappy, uncompressed, zstd } from '../../compression.js'

export const codecNames = ['snappy', 'zstd', 'gzip', 'brotli', 'lz4', 'none'] as const

export type CodecName = (typeof codecNames)[number]

export const codecs: Record<CodecName, { id: CompressionCodec; compression: Compression }> = {
  snappy: { id: 'SNAPPY', compression: snappy },
  zstd: { id: 'ZSTD', compression: zstd },
  gzip: { id: 'GZIP', compression: gzip },
  brotli: { id: 'BROTLI', compression: brotli },
  lz4: { id: 'LZ4_RAW', compression: lz4Block },
  none: { id: 'UNCOMPRESSED', compression: uncompressed },
}

export const compressionOf = (id: CompressionCodec): Compression | undefined =>
  Object.values(codecs).find((codec) => codec.id === id)?.compression

const zlib = onDemand<typeof import('node:zlib')>('node:zlib')

/** A page header holds it signed. */
export const checksumOf = (bytes: Uint8Array): number => zlib().crc32(bytes) | 0

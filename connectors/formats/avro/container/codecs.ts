import { Fault } from '../../../../lib/component/errors.js'
import { joinBytes, viewOf } from '../../../../lib/data/byte-writer.js'
import { onDemand } from '../../../../lib/data/on-demand.js'
import { quoted } from '../../../../lib/data/problem.js'
import { type Compression, deflate, snappy, uncompressed, zstd } from '../../../compression.js'

const checksums = onDemand<typeof import('@node-rs/crc32')>('@node-rs/crc32')

const CHECKSUM_BYTES = 4

/** Avro follows each snappy block with the CRC-32 of what it holds. */
const checkedSnappy: Compression = {
  compress(bytes) {
    const checksum = new Uint8Array(CHECKSUM_BYTES)
    viewOf(checksum).setUint32(0, checksums().crc32(bytes))
    return joinBytes([snappy.compress(bytes), checksum])
  },
  expand(bytes, limit) {
    const expanded = snappy.expand(bytes.subarray(0, -CHECKSUM_BYTES), limit)
    const checksum = viewOf(bytes).getUint32(bytes.length - CHECKSUM_BYTES)
    if (checksum !== checksums().crc32(expanded)) throw new Error('its checksum is wrong')
    return expanded
  },
}

export const codecs = { null: uncompressed, deflate, snappy: checkedSnappy, zstandard: zstd }

export type Codec = keyof typeof codecs

export const codecNames = Object.keys(codecs) as Codec[]

export function codecNamed(name: string): Codec {
  if (Object.hasOwn(codecs, name)) return name as Codec
  const hint = `Have the file written with one of ${codecNames.join(', ')}.`
  throw new Fault(`unknown Avro codec ${quoted(name)}`, { hint })
}

import { createHash } from 'node:crypto'
import type { Encoder } from '../../../../lib/component/format.js'
import { ByteWriter } from '../../../../lib/data/byte-writer.js'
import { writeBytes, writeLong, writeSized } from '../datum/binary.js'
import type { EncodeDatums } from '../datum/encode.js'
import { type Codec, codecs } from './codecs.js'
import { formatHeader, SYNC_BYTES } from './header.js'

/** A block ends with the record that takes it past this size. */
const BLOCK_BYTES = 1 << 16

const out = new ByteWriter()

/** Writes each batch as whole blocks, so that threads need nothing from each other. */
export function containerEncoder(schema: string, codec: Codec, encodeDatums: EncodeDatums): Encoder {
  // Not random, so that every thread has the same marker and every run writes the same file.
  const sync = createHash('sha256').update(codec).update(schema).digest().subarray(0, SYNC_BYTES)
  return {
    parallel: true,
    head: () => formatHeader({ schema, codec, sync }),
    encode(batch, fail) {
      const { bytes, bounds, rows } = encodeDatums(batch, fail)
      out.length = 0
      for (let first = 0, end = 1; end <= rows.length; end++) {
        if (end < rows.length && bounds[2 * end] - bounds[2 * first] < BLOCK_BYTES) continue
        writeLong(out, end - first)
        writeSized(out, codecs[codec].compress(bytes.subarray(bounds[2 * first], bounds[2 * end - 1])))
        writeBytes(out, sync)
        first = end
      }
      return out.take()
    },
  }
}

import { Fault } from '../../../../lib/component/errors.js'
import type { Lookahead } from '../../../../lib/component/lookahead.js'
import { ByteWriter } from '../../../../lib/data/byte-writer.js'
import { Cursor, Damage, Overrun, writeBytes, writeLong, writeSized } from '../datum/binary.js'
import { type Codec, codecNamed } from './codecs.js'

const MAGIC = Buffer.from('Obj\x01')
const LONGEST_HEADER = 16 << 20

export const SYNC_BYTES = 16

export const incompleteHint = 'The file was cut short or damaged. Fetch or write it again.'

export interface Header {
  schema: string
  codec: Codec
  /** The marker that ends the header and every block. */
  sync: Uint8Array
}

function parseHeader(cursor: Cursor): Header {
  const text = () => cursor.buffer.toString('utf8', cursor.sized(), cursor.at)
  const found: Record<string, string | undefined> = { 'avro.schema': undefined, 'avro.codec': 'null' }
  cursor.take(MAGIC.length)
  for (let count = cursor.count(); count > 0; count = cursor.count()) {
    for (let i = 0; i < count; i++) {
      const key = text()
      if (Object.hasOwn(found, key)) found[key] = text()
      else cursor.sized()
    }
  }
  const sync = Uint8Array.from(cursor.bytes.subarray(cursor.take(SYNC_BYTES), cursor.at))
  const schema = found['avro.schema']
  if (schema === undefined) throw new Damage('it has no schema')
  return { schema, codec: codecNamed(found['avro.codec'] || 'null'), sync }
}

/** Reads and skips the header of a container. */
export async function readHeader(input: Lookahead): Promise<Header> {
  for (;;) {
    const { bytes, ended } = input
    const start = bytes.subarray(0, MAGIC.length)
    if (!start.equals(MAGIC.subarray(0, start.length))) {
      throw new Fault('this is not an Avro container file', { hint: 'If it is in another format, name that one.' })
    }
    try {
      const cursor = new Cursor(new Uint8Array(bytes.buffer, bytes.byteOffset, Math.min(bytes.length, LONGEST_HEADER)))
      const header = parseHeader(cursor)
      input.skip(cursor.at)
      return header
    } catch (thrown) {
      if (!(thrown instanceof Damage)) throw thrown
      const refuse = (message: string) => new Fault(message, { hint: incompleteHint })
      if (!(thrown instanceof Overrun)) throw refuse(`the Avro header is damaged: ${thrown.message}`)
      if (bytes.length >= LONGEST_HEADER) throw refuse(`the Avro header is longer than ${LONGEST_HEADER} bytes`)
      if (ended) throw refuse(`the file ends inside its Avro header, after ${bytes.length} bytes`)
    }
    // Parsing starts over each time, so a long header is tried again only when it has doubled.
    do await input.more()
    while (!input.ended && bytes.length > 1 << 20 && input.bytes.length < 2 * bytes.length)
  }
}

export function formatHeader({ schema, codec, sync }: Header): Uint8Array {
  const out = new ByteWriter(1024)
  writeBytes(out, MAGIC)
  writeLong(out, 2)
  for (const text of ['avro.schema', schema, 'avro.codec', codec]) writeSized(out, Buffer.from(text))
  writeLong(out, 0)
  writeBytes(out, sync)
  return out.take()
}

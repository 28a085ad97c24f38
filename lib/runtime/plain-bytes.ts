import { type Duplex, pipeline } from 'node:stream'
import { type ByteReader, readerOfStream, streamOfReader } from '../component/byte-reader.js'
import { Fault } from '../component/errors.js'
import { Lookahead } from '../component/lookahead.js'
import type { ByteInput } from '../component/source.js'

export const isGzipName = (name: unknown): boolean => typeof name === 'string' && /\.gz$/i.test(name)

const BYTE_ORDER_MARK = Buffer.from('\ufeff')

/** An error in either stream reaches the reader through the last one. */
const through = (reader: ByteReader, transform: Duplex) =>
  readerOfStream(pipeline(streamOfReader(reader), transform, () => {}))

function encodingNamed(label: string): string {
  try {
    return new TextDecoder(label).encoding
  } catch {
    const hint = 'Use a name such as utf-8, utf-16le, windows-1252 or shift_jis.'
    throw new Fault(`unknown encoding ${label}`, { hint, path: ['encoding'] })
  }
}

/** An input's bytes as a format wants them: decompressed, and for text as UTF-8 with no byte order mark. */
export async function plainBytes(
  input: ByteInput,
  raw: ByteReader,
  text: { encoding: string | undefined } | undefined,
): Promise<Lookahead> {
  const lookAt = async (reader: ByteReader) => {
    const ahead = new Lookahead(reader, input.size === undefined)
    while (ahead.bytes.length < BYTE_ORDER_MARK.length && !ahead.ended) await ahead.more()
    return ahead
  }
  const encoding = text?.encoding === undefined ? 'utf-8' : encodingNamed(text.encoding)
  let ahead = await lookAt(raw)
  if (isGzipName(input.name) || (ahead.bytes[0] === 0x1f && ahead.bytes[1] === 0x8b)) {
    const { createGunzip } = await import('node:zlib')
    ahead = await lookAt(through(ahead, createGunzip({ chunkSize: 1 << 18 })))
  }
  // No UTF-8 has a byte this high; a UTF-16 byte order mark starts with one.
  if (text && (encoding !== 'utf-8' || ahead.bytes[0] >= 0xfe)) {
    const { DecodeStream } = await import('encoding-sniffer')
    ahead = await lookAt(through(ahead, new DecodeStream({ userEncoding: encoding })))
  }
  if (text && BYTE_ORDER_MARK.equals(ahead.bytes.subarray(0, BYTE_ORDER_MARK.length)))
    ahead.skip(BYTE_ORDER_MARK.length)
  return ahead
}

import { type Duplex, pipeline, Transform } from 'node:stream'
import { type ByteReader, readerOfStream, streamOfReader } from '../component/byte-reader.js'
import { codeOf, Fault } from '../component/errors.js'
import { Lookahead } from '../component/lookahead.js'
import type { ByteInput } from '../component/source.js'

export const isGzipName = (name: unknown): boolean => typeof name === 'string' && /\.gz$/i.test(name)

const BYTE_ORDER_MARK = Buffer.from('\ufeff')
const UTF16_MARKS = [Buffer.of(0xff, 0xfe), Buffer.of(0xfe, 0xff)]
const GZIP_MARK = Buffer.of(0x1f, 0x8b)

/** An error in any stream reaches the reader through the last one. */
const through = (reader: ByteReader, ...transforms: Duplex[]) =>
  readerOfStream(pipeline([streamOfReader(reader), ...transforms], () => {}) as Duplex)

function encodingNamed(label: string): string {
  try {
    return new TextDecoder(label).encoding
  } catch {
    const hint = 'Use a name such as utf-8, utf-16le, windows-1252 or shift_jis.'
    throw new Fault(`unknown encoding ${label}`, { hint, path: ['encoding'] })
  }
}

const startsWith = ({ bytes }: Lookahead, mark: Buffer) => mark.equals(bytes.subarray(0, mark.length))

async function gunzipped(reader: ByteReader): Promise<ByteReader> {
  const { createGunzip } = await import('node:zlib')
  const plain = through(reader, createGunzip({ chunkSize: 1 << 18 }))
  const explain = (cause: unknown): never => {
    const faults: Record<string, string> = { Z_BUF_ERROR: 'ends too soon', Z_DATA_ERROR: 'is damaged, or is not gzip' }
    const fault = faults[codeOf(cause) as string]
    throw fault ? new Fault(`the gzip data ${fault}`, { hint: 'Check that the file is whole.', cause }) : cause
  }
  return { read: (into) => plain.read(into).catch(explain), close: () => plain.close() }
}

/** The decoder turns bytes that mean nothing into U+FFFD, which only the Unicode encodings can spell on purpose. */
const refusingUndecoded = (encoding: string) =>
  new Transform({
    transform(text: Buffer, _, done) {
      const hint = 'Set encoding (--encoding) to the one that the file was saved in.'
      done(text.includes('\ufffd') ? new Fault(`some bytes are not ${encoding}`, { hint }) : null, text)
    },
  })

async function decoded(reader: ByteReader, encoding: string): Promise<ByteReader> {
  const { DecodeStream } = await import('encoding-sniffer')
  const decoder = new DecodeStream({ userEncoding: encoding, maxBytes: BYTE_ORDER_MARK.length })
  return /^utf-|^gb18030/.test(encoding)
    ? through(reader, decoder)
    : through(reader, decoder, refusingUndecoded(encoding))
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
  if (isGzipName(input.name) || startsWith(ahead, GZIP_MARK)) ahead = await lookAt(await gunzipped(ahead))
  if (!text) return ahead
  // A byte order mark outranks the option.
  const isUtf16 = UTF16_MARKS.some((mark) => startsWith(ahead, mark))
  if (isUtf16 || (encoding !== 'utf-8' && !startsWith(ahead, BYTE_ORDER_MARK))) {
    ahead = await lookAt(await decoded(ahead, isUtf16 ? 'utf-16le' : encoding))
  }
  if (startsWith(ahead, BYTE_ORDER_MARK)) ahead.skip(BYTE_ORDER_MARK.length)
  return ahead
}

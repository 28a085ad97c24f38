import { Fault } from '../../../../lib/component/errors.js'
import type { Chunk, Decoded, Opened, ReadingHost } from '../../../../lib/component/format.js'
import type { Lookahead } from '../../../../lib/component/lookahead.js'
import { checkResolves } from '../datum/resolve.js'
import { columnsOf, parseSchema, parseWriterSchema } from '../schema/schema.js'
import { type AvroLayout, decodeBlocks } from './blocks.js'
import { readHeader } from './header.js'

/** A file whose records take more memory than this for each of its bytes is too dense to decode in whole chunks. */
const DENSEST = 24
const SAMPLE_WEIGHT = 1 << 16
const BATCH_WEIGHT = 1 << 21

type Next = () => Chunk<AvroLayout>

/** Decodes the next blocks once one has arrived whole. */
async function decodeAhead(input: Lookahead, next: Next, enough: number) {
  for (;;) {
    const decoded = decodeBlocks(next(), enough)
    if (decoded.consumed > 0 || input.ended) return decoded
    await input.more()
  }
}

/** Takes a few blocks at a time, so that memory stays flat however well they were compressed. */
async function* batchesOf(input: Lookahead, next: Next): AsyncGenerator<Decoded> {
  for (let firstLine = 1; input.bytes.length > 0 || !input.ended; ) {
    const { batch, bad, consumed, lines } = await decodeAhead(input, next, BATCH_WEIGHT).catch((thrown) => {
      const { message, details } = Fault.of(thrown)
      throw new Fault(message, { ...details, line: firstLine + (details.line ?? 0) })
    })
    input.skip(consumed)
    yield { batch: { ...batch, origin: { ...batch.origin, firstLine } }, bad }
    firstLine += lines
  }
}

export async function openContainer(
  input: Lookahead,
  readAs: string | undefined,
  { source, maxRecordBytes }: ReadingHost,
): Promise<Opened<AvroLayout>> {
  const layout = { ...(await readHeader(input)), readAs }
  const writer = parseWriterSchema(layout.schema)
  const reader = readAs === undefined ? undefined : parseSchema(readAs)
  if (reader) checkResolves(writer, reader)
  const schema = { columns: columnsOf(reader ?? writer, layout.codec) }

  const next: Next = () => {
    const bytes = new Uint8Array(input.bytes.buffer, input.bytes.byteOffset, input.bytes.length)
    return { bytes, last: input.ended, layout, source, maxRecordBytes }
  }
  // A fault in the first blocks is met again, and reported, when they are read.
  const sample = await decodeAhead(input, next, SAMPLE_WEIGHT).catch(() => undefined)
  const isDense = sample !== undefined && sample.weight > DENSEST * sample.consumed
  return isDense ? { schema, batches: batchesOf(input, next) } : { schema, layout, firstLine: 1 }
}

import { Readable } from 'node:stream'
import { readerOfStream } from '../../lib/component/byte-reader.js'
import { defineSource } from '../../lib/component/source.js'
import { type AnyIterable, isIterable } from './iterable.js'

export const byteSource = defineSource({
  name: 'stream',
  summary: 'Reads standard input (-), or the bytes of a Readable or an iterable.',
  carries: 'bytes',
  options: (z) =>
    z.strictObject({
      from: z.union(
        [z.literal('-'), z.custom<AnyIterable>(isIterable)],
        'expected a location, a stream or an iterable',
      ),
    }),
  open({ from }) {
    if (from === '-') return [{ name: 'stdin', identity: 'stdin', open: () => readerOfStream(process.stdin) }]
    return [{ name: 'stream', open: () => readerOfStream(Symbol.asyncIterator in from ? from : Readable.from(from)) }]
  },
})

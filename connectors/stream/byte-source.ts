import { readerOfStream } from '../../lib/component/byte-reader.js'
import { defineSource } from '../../lib/component/source.js'
import { identityOfDescriptor } from '../file/paths.js'
import { type AnyIterable, claim, isIterable } from './iterable.js'

async function* awaited(pieces: Iterable<unknown>): AsyncGenerator<unknown> {
  yield* pieces
}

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
    const pieces = from instanceof Uint8Array ? [from] : claim(from === '-' ? process.stdin : from)
    const open = () => readerOfStream(Symbol.asyncIterator in pieces ? pieces : awaited(pieces))
    return [from === '-' ? { name: 'stdin', identity: identityOfDescriptor(0), open } : { name: 'stream', open }]
  },
})

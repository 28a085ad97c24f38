import type { Writable } from 'node:stream'
import { defineSink } from '../../lib/component/sink.js'
import { joinBytes } from '../../lib/data/byte-writer.js'
import { bufferOf } from '../../lib/data/convert.js'
import { identityOfDescriptor } from '../file/paths.js'
import { isWritable, streamWriter } from './stream-writer.js'

export const byteSink = defineSink({
  name: 'stream',
  summary: 'Writes to standard output (-), or bytes to a Writable.',
  carries: 'bytes',
  options: (z) =>
    z.strictObject({
      to: z.union([z.literal('-'), z.custom<Writable>(isWritable)], 'expected a location or a Writable'),
    }),
  identify: async ({ to }) => (to === '-' || to === process.stdout ? identityOfDescriptor(1) : undefined),
  open({ to }) {
    if (to === '-') return streamWriter(process.stdout)
    const writer = streamWriter(to)
    // The stream may keep what it is given.
    return { ...writer, write: (pieces) => writer.write([bufferOf(joinBytes(pieces))]) }
  },
})

import type { Writable } from 'node:stream'
import { defineSink } from '../../lib/component/sink.js'
import { isWritable, streamWriter } from './stream-writer.js'

export const byteSink = defineSink({
  name: 'stream',
  summary: 'Writes to standard output (-), or bytes to a Writable.',
  carries: 'bytes',
  options: (z) =>
    z.strictObject({
      to: z.union([z.literal('-'), z.custom<Writable>(isWritable)], 'expected a location or a Writable'),
    }),
  identify: async ({ to }) => (to === '-' || to === process.stdout ? 'stdout' : undefined),
  open: ({ to }) => streamWriter(to === '-' ? process.stdout : to),
})

import { defineSink } from '../lib/component/sink.js'

export const discard = defineSink({
  name: 'discard',
  summary: 'Counts rows and keeps nothing.',
  carries: 'nothing',
  options: (z) => z.strictObject({ to: z.literal('discard') }),
  open: () => ({ write() {} }),
})

import type { Writable } from 'node:stream'
import { finished } from 'node:stream/promises'
import { codeOf, ReaderGone } from '../../lib/component/errors.js'
import type { Writer } from '../../lib/component/sink.js'
import { unlessAborted } from '../../lib/component/waiting.js'

export const isWritable = (value: unknown): value is Writable =>
  typeof (value as Writable | undefined)?.write === 'function' && typeof (value as Writable).on === 'function'

/**
 * Writes to a Node stream, and ends it once the run has succeeded. A failed run destroys it instead, so that its reader
 * cannot take a part for the whole. The standard streams stay open.
 */
export function streamWriter(stream: Writable): Writer<readonly unknown[]> {
  const isStandard = stream === process.stdout || stream === process.stderr
  const broken = new AbortController()
  const fail = (error: unknown) => broken.abort(codeOf(error) === 'EPIPE' ? new ReaderGone() : error)
  const failClosed = () => fail(new Error('the output stream was closed before the flow had ended'))
  stream.on('error', fail).on('close', failClosed)
  if (stream.errored) fail(stream.errored)
  else if (stream.destroyed) failClosed()

  return {
    live: true,
    async write(items) {
      const accepted = new Promise<void>((resolve) => {
        for (let i = 0; i < items.length - 1; i++) stream.write(items[i])
        stream.write(items.at(-1), (error) => (error ? fail(stream.errored ?? error) : resolve()))
      })
      await unlessAborted(accepted, broken.signal)
    },
    // Ending is the last chance for the stream to fail, so it comes before any file is published.
    async prepare({ last }) {
      if (!last) return
      broken.signal.throwIfAborted()
      stream.off('close', failClosed)
      if (isStandard) stream.off('error', fail)
      else await finished(stream.end(), { readable: false })
    },
    abort(reason) {
      stream.off('close', failClosed)
      if (!isStandard) stream.destroy(reason instanceof ReaderGone ? undefined : (reason as Error))
      // With a write under way, an error may yet come, and would bring down the process if nothing listened.
      else if (stream.writableLength === 0 && !broken.signal.aborted) stream.off('error', fail)
    },
  }
}

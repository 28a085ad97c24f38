import { pipeline } from 'node:stream/promises'
import { createGzip } from 'node:zlib'
import type { Writer } from '../component/sink.js'
import { unlessAborted } from '../component/waiting.js'
import { joinBytes } from '../data/byte-writer.js'

/** Compresses on Node's thread pool. It serves one checkpoint, as gzip cannot be synced and added to. */
export function gzipWriter(inner: Writer<Uint8Array[]>): Writer<Uint8Array[]> {
  const gzip = createGzip({ chunkSize: 1 << 18 })
  const failure = new AbortController()
  const finished = pipeline(gzip, async (pieces) => {
    for await (const piece of pieces) await inner.write([piece])
  })
  finished.catch((error) => failure.abort(error))
  return {
    live: inner.live,
    async write(pieces) {
      await unlessAborted(new Promise((resolve) => gzip.write(joinBytes(pieces), resolve)), failure.signal)
    },
    async prepare(at) {
      gzip.end()
      await finished
      await inner.prepare?.(at)
    },
    commit: async (at) => inner.commit?.(at),
    async abort(reason) {
      gzip.destroy()
      await inner.abort?.(reason)
    },
  }
}

import { open } from 'node:fs/promises'
import { Fault } from '../../lib/component/errors.js'
import type { Writer } from '../../lib/component/sink.js'
import { writeAll } from './write-all.js'

/** Adds to a file and syncs it before each commit. An abort cuts it back to the last one. */
export async function appendingWriter(target: string): Promise<Writer<Uint8Array[]>> {
  const file = await open(target, 'a+')
  const bytesAt = async (position: number, length: number) =>
    (await file.read({ buffer: Buffer.alloc(length), position })).buffer
  let committed = (await file.stat()).size
  let size = committed
  let writing: Promise<unknown> = Promise.resolve()

  if (size > 0 && (await bytesAt(size - 1, 1)).toString() !== '\n') {
    await file.close()
    throw new Fault(`${target} ends in the middle of a line`, { hint: 'Finish or remove that line, and start again.' })
  }
  return {
    existing: size > 0 ? { startsWith: async (head) => (await bytesAt(0, head.length)).equals(head) } : undefined,
    async write(pieces) {
      const written = writeAll(file, pieces)
      writing = written.catch(() => {})
      size += await written
    },
    prepare: async () => (size > committed ? file.datasync() : undefined),
    async commit({ last }) {
      committed = size
      if (last) await file.close()
    },
    async abort() {
      await writing
      await file.truncate(committed).finally(() => file.close())
    },
  }
}

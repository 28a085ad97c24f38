import { randomUUID } from 'node:crypto'
import { readSync } from 'node:fs'
import { open, unlink } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { ByteReader, DiskFile } from '../component/byte-reader.js'
import { Fault } from '../component/errors.js'

const COPIED_BYTES = 1 << 20

const cutShort = () => new Fault('it points to bytes that it does not have', { hint: 'Check that the file is whole.' })

export function byteFileOf(readAt: NonNullable<ByteReader['readAt']>, size: number): DiskFile {
  function check(start: number, end: number): void {
    if (!(start >= 0 && start <= end && end <= size)) throw cutShort()
  }
  function fill(into: Uint8Array, start: number): void {
    check(start, start + into.length)
    for (let filled = 0; filled < into.length; ) {
      const count = readAt(into.subarray(filled), start + filled)
      if (count === 0) throw cutShort()
      filled += count
    }
  }
  function slice(start: number, end: number): Uint8Array {
    check(start, end)
    const bytes = new Uint8Array(Buffer.allocUnsafeSlow(end - start).buffer)
    fill(bytes, start)
    return bytes
  }
  return { size, slice, fill }
}

/** The copy loses its name at once, so that not even a kill leaves it behind. */
export async function copyToDisk(reader: ByteReader): Promise<DiskFile & Pick<ByteReader, 'close'>> {
  const path = join(tmpdir(), `millrace-${randomUUID()}`)
  const copy = await open(path, 'wx+', 0o600)
  try {
    await unlink(path)
    const buffer = Buffer.allocUnsafeSlow(COPIED_BYTES)
    for (let count = await reader.read(buffer); count > 0; count = await reader.read(buffer)) {
      await copy.appendFile(buffer.subarray(0, count))
    }
    const { size } = await copy.stat()
    return { ...byteFileOf((into, position) => readSync(copy.fd, into, { position }), size), close: () => copy.close() }
  } catch (error) {
    await copy.close()
    throw error
  }
}

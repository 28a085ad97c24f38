import type { FileHandle } from 'node:fs/promises'

/** Gives the number of bytes. A write may be short, as when the disk fills up; the next one then says why. */
export async function writeAll(file: FileHandle, pieces: Uint8Array[]): Promise<number> {
  const total = pieces.reduce((sum, piece) => sum + piece.length, 0)
  const { bytesWritten } = await file.writev(pieces)
  if (bytesWritten < total) await file.appendFile(Buffer.concat(pieces).subarray(bytesWritten))
  return total
}

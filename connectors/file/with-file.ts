import { type FileHandle, open } from 'node:fs/promises'

export async function withFile<T>(path: string, flags: string, work: (file: FileHandle) => Promise<T>): Promise<T> {
  const file = await open(path, flags)
  return work(file).finally(() => file.close())
}

/** Gives fewer bytes where the file ends first. */
export const readRange = (path: string, start: number, end: number): Promise<Buffer> =>
  withFile(path, 'r', async (file) => {
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(end - start), position: start })
    return buffer.subarray(0, bytesRead)
  })

/** Makes the names in a folder outlast a power cut. Windows has no call for it. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform !== 'win32') await withFile(path, 'r', (folder) => folder.sync())
}

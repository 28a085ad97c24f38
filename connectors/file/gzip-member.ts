import { promisify } from 'node:util'

export const isGzipped = (path: string): boolean => /\.gz$/i.test(path)

/** A gzip file is any number of whole members, so it can be added to with no compressor kept open for it. */
export async function gzipMember(bytes: Uint8Array): Promise<Uint8Array> {
  const { gzip } = await import('node:zlib')
  return promisify(gzip)(bytes)
}

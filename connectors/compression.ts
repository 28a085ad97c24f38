import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { codeOf, messageOf } from '../lib/component/errors.js'
import { copyBytes } from '../lib/data/byte-writer.js'
import { bufferOf } from '../lib/data/convert.js'
import { onDemand } from '../lib/data/on-demand.js'

/** Compresses one block at a time, synchronously, and loads its library at first use. */
export interface Compression {
  compress(bytes: Uint8Array): Uint8Array
  /** Throws `TooLarge` before it makes more than `limit` bytes, and any other error for damage. */
  expand(bytes: Uint8Array, limit: number): Uint8Array
}

export class TooLarge extends Error {
  override name = 'TooLarge'

  constructor(readonly limit: number) {
    super(`it expands to more than ${limit} bytes`)
  }
}

const zlib = onDemand<typeof import('node:zlib')>('node:zlib')
const snappyLibrary = onDemand<typeof import('snappy')>('snappy')

function zlibCompression(
  compress: 'deflateRawSync' | 'gzipSync' | 'brotliCompressSync',
  expand: 'inflateRawSync' | 'gunzipSync' | 'brotliDecompressSync',
): Compression {
  return {
    compress: (bytes) => zlib()[compress](bytes),
    expand(bytes, limit) {
      // A piece that holds the whole result spares joining many small ones.
      const chunkSize = Math.min(Math.max(4 * bytes.length, 1024), 1 << 20)
      try {
        return zlib()[expand](bytes, { maxOutputLength: Math.max(limit, 1), chunkSize })
      } catch (error) {
        throw codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? new TooLarge(limit) : error
      }
    },
  }
}

export const uncompressed: Compression = { compress: (bytes) => bytes, expand: (bytes) => bytes }

/** RFC 1951, with no header and no checksum. */
export const deflate = zlibCompression('deflateRawSync', 'inflateRawSync')

export const gzip = zlibCompression('gzipSync', 'gunzipSync')

/** Its usual quality, 11, is a hundred times slower. */
const BROTLI_QUALITY = 4

export const brotli: Compression = {
  ...zlibCompression('brotliCompressSync', 'brotliDecompressSync'),
  compress: (bytes) =>
    zlib().brotliCompressSync(bytes, { params: { [zlib().constants.BROTLI_PARAM_QUALITY]: BROTLI_QUALITY } }),
}

export const lz4Library = onDemand<typeof import('lz4-napi')>('lz4-napi')

const LZ4_BEST_RATIO = 255

/** One block with no frame. The library puts the size before it, and wants to be told first how much room to make. */
export const lz4Block: Compression = {
  compress: (bytes) => lz4Library().compressSync(bufferOf(bytes)).subarray(4),
  expand(bytes, limit) {
    const sized = Buffer.allocUnsafe(4 + bytes.length)
    sized.writeUInt32LE(Math.min(limit, LZ4_BEST_RATIO * bytes.length))
    sized.set(bytes, 4)
    return lz4Library().uncompressSync(sized)
  },
}

/** Snappy's raw format, with no framing. */
export const snappy: Compression = {
  compress: (bytes) => snappyLibrary().compressSync(bytes, { copyOutputData: true }),
  expand(bytes, limit) {
    // A block starts with its expanded length, seven bits to a byte.
    let length = 0
    for (let at = 0; at < Math.min(bytes.length, 5); at++) {
      length += (bytes[at] & 0x7f) * 2 ** (7 * at)
      if (bytes[at] < 0x80) break
    }
    if (length > limit) throw new TooLarge(limit)
    try {
      return snappyLibrary().uncompressSync(bytes, { asBuffer: true, copyOutputData: true }) as Buffer
    } catch (error) {
      throw new Error(messageOf(error).replace(/^snappy: /, ''), { cause: error })
    }
  },
}

type ZstdCall = (target: number, capacity: number, source: number, length: number, level: number) => number

interface ZstdModule {
  HEAPU8: Uint8Array
  instantiateWasm(imports: object, receive: (instance: object) => void): void
  init(): void
  _malloc(size: number): number
  _free(address: number): void
  _ZSTD_compressBound(size: number): number
  _ZSTD_compress: ZstdCall
  _ZSTD_decompress: ZstdCall
}

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object
  Instance: new (module: object, imports: object) => object
}

const ZSTD_LEVEL = 3
const ZSTD_TARGET_TOO_SMALL = -70

let zstdModule: ZstdModule | undefined

/** The package's own front starts asynchronously and trusts the size that a frame states, so this goes beneath it. */
function loadZstd(): ZstdModule {
  const require = createRequire(import.meta.url)
  const folder = dirname(require.resolve('@bokuweb/zstd-wasm'))
  const module: ZstdModule = require(join(folder, 'zstd.js')).Module
  const code = new WebAssembly.Module(readFileSync(join(folder, 'zstd.wasm')))
  module.instantiateWasm = (imports, receive) => receive(new WebAssembly.Instance(code, imports))
  module.init()
  return module
}

/** Gives nothing if the result needs more than `capacity` bytes. */
function callZstd(call: '_ZSTD_compress' | '_ZSTD_decompress', bytes: Uint8Array, capacity: number) {
  zstdModule ??= loadZstd()
  const source = zstdModule._malloc(bytes.length + capacity + 1)
  if (source === 0) throw new TooLarge(capacity)
  try {
    const target = source + bytes.length
    copyBytes(bytes, zstdModule.HEAPU8, source)
    const length = zstdModule[call](target, capacity, source, bytes.length, ZSTD_LEVEL)
    if (length === ZSTD_TARGET_TOO_SMALL) return undefined
    if (length < 0) throw new Error(`invalid zstd data (code ${-length})`)
    return zstdModule.HEAPU8.slice(target, target + length)
  } finally {
    zstdModule._free(source)
  }
}

/** Any number of Zstandard frames, which need not state their size. */
export const zstd: Compression = {
  compress(bytes) {
    zstdModule ??= loadZstd()
    return callZstd('_ZSTD_compress', bytes, zstdModule._ZSTD_compressBound(bytes.length)) as Uint8Array
  },
  expand(bytes, limit) {
    for (let capacity = Math.max(16 * bytes.length, 1 << 20); ; capacity *= 8) {
      const expanded = callZstd('_ZSTD_decompress', bytes, Math.min(capacity, limit))
      if (expanded) return expanded
      if (capacity >= limit) throw new TooLarge(limit)
    }
  },
}

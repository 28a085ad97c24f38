import { joinBytes } from '../../../lib/data/byte-writer.js'
import { onDemand } from '../../../lib/data/on-demand.js'

const zlib = onDemand<typeof import('node:zlib')>('node:zlib')

/** Higher levels take three times as long on a sheet, and save a fifth. */
const LEVEL = 2

/** Version 2.0, sizes after the data, deflate, and midnight of 1980-01-01, so that every run writes the same file. */
const HOW_STORED = [20, 0x0008, 8, 0, 0x0021]

const shorts = (...values: number[]) => new Uint8Array(Uint16Array.from(values).buffer)
const words = (...values: number[]) => new Uint8Array(Uint32Array.from(values).buffer)

/** Gives the bytes of a zip archive in order, a piece of a part at a time. */
export class ZipWriter {
  /** The bytes of the current part, before they are deflated. */
  partSize = 0
  private part = { name: new Uint8Array(0), start: 0, dataStart: 0, checksum: 0 }
  private readonly directory: Uint8Array[] = []
  private offset = 0

  startPart(text: string): Uint8Array {
    const [name, start] = [new TextEncoder().encode(text), this.offset]
    const header = this.counted(words(0x04034b50), shorts(...HOW_STORED), words(0, 0, 0), shorts(name.length, 0), name)
    this.part = { name, start, dataStart: this.offset, checksum: 0 }
    this.partSize = 0
    return header
  }

  /** Pieces that end in a sync flush join into one deflate stream. */
  write(bytes: Uint8Array, finishFlush = zlib().constants.Z_SYNC_FLUSH): Uint8Array {
    if (bytes.length > 0) this.part.checksum = zlib().crc32(bytes, this.part.checksum)
    this.partSize += bytes.length
    return this.counted(zlib().deflateRawSync(bytes, { level: LEVEL, chunkSize: 1 << 16, finishFlush }))
  }

  endPart(text: string): Uint8Array {
    const last = this.write(Buffer.from(text), zlib().constants.Z_FINISH)
    const { name, start, dataStart, checksum } = this.part
    const sizes = words(checksum, this.offset - dataStart, this.partSize)
    const place = [shorts(name.length, 0, 0, 0, 0), words(0, start), name]
    this.directory.push(joinBytes([words(0x02014b50), shorts(20, ...HOW_STORED), sizes, ...place]))
    return joinBytes([last, this.counted(words(0x08074b50), sizes)])
  }

  end(): Uint8Array {
    const [entries, count] = [joinBytes(this.directory), this.directory.length]
    return joinBytes([
      entries,
      words(0x06054b50),
      shorts(0, 0, count, count),
      words(entries.length, this.offset),
      shorts(0),
    ])
  }

  private counted(...pieces: Uint8Array[]): Uint8Array {
    const bytes = joinBytes(pieces)
    this.offset += bytes.length
    return bytes
  }
}

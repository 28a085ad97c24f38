import { createHash } from 'node:crypto'
import { pipeline, Readable } from 'node:stream'
import { crc32, createInflateRaw } from 'node:zlib'
import type { ByteFile } from '../../../lib/component/byte-reader.js'
import { codeOf, Fault, messageOf } from '../../../lib/component/errors.js'
import { bufferOf } from '../../../lib/data/convert.js'

export const MOST_PART_BYTES = 2 ** 31
/** Sheets shrink to about a tenth. Parts under `SMALL_PART_BYTES` are cheap whatever they hold. */
const MOST_INFLATION = 200
const SMALL_PART_BYTES = 16 << 20
/** For the parts that are held in memory, of which the shared text is the largest. */
export const MOST_HELD_BYTES = 512 << 20
const PIECE_BYTES = 1 << 17
/** With room for a second piece, that is inflated while the first is parsed. */
const INFLATING = { chunkSize: PIECE_BYTES, readableHighWaterMark: 2 * PIECE_BYTES }

const OFFICE_97_MARK = Buffer.from('d0cf11e0a1b11ae1', 'hex')
const DIRECTORY_END = Buffer.from('PK\x05\x06')
const DIRECTORY_ENTRY = 0x02014b50
const LONGEST_ENDING = 0xffff + 22 + 20
const IN_ZIP64 = 0xffffffff

interface Entry {
  name: string
  deflated: boolean
  checksum: number
  size: number
  packedSize: number
  start: number
}

export const damaged = (what: string): Fault =>
  new Fault(`the workbook is damaged: ${what}`, { hint: 'Check that the file is whole, or save it again.' })

function refuseOtherFiles(start: Buffer): void {
  if (start.equals(OFFICE_97_MARK)) {
    throw new Fault('it is an Excel 97-2003 workbook (.xls), or a workbook that a password protects', {
      hint: 'Save it as .xlsx, with no password.',
    })
  }
  if (start.toString('latin1', 0, 2) === 'PK') return
  throw new Fault(start.length === 0 ? 'it is empty, and so is not a workbook' : 'it is not an .xlsx workbook', {
    hint: 'If it is text under another name, set format (--input-format) to csv. If not, save it as .xlsx.',
  })
}

/** Sizes and places that do not fit their own fields follow each other in the extra field with id 1. */
function widened(values: number[], extras: Buffer): number[] {
  let at = 0
  while (at < extras.length && extras.readUInt16LE(at) !== 1) at += 4 + extras.readUInt16LE(at + 2)
  let taken = 0
  return values.map((value) => (value === IN_ZIP64 ? Number(extras.readBigUInt64LE(at + 4 + 8 * taken++)) : value))
}

/** A zip archive, whose parts are inflated a piece at a time and never past the size that it states. */
export class Zip {
  private readonly entries = new Map<string, Entry>()

  constructor(private readonly file: ByteFile) {
    refuseOtherFiles(this.read(0, Math.min(file.size, OFFICE_97_MARK.length)))
    try {
      this.readDirectory(this.findDirectory())
    } catch (error) {
      throw error instanceof RangeError ? damaged('its list of parts cannot be read') : error
    }
  }

  has(name: string): boolean {
    return this.entries.has(name.toLowerCase())
  }

  /** The same only for parts with the same bytes. */
  digestOf(name: string): string {
    const hash = createHash('sha256')
    for (const piece of this.packed(this.entry(name))) hash.update(piece)
    return hash.digest('hex')
  }

  async *inflate(name: string, mostBytes: number): AsyncGenerator<Uint8Array> {
    const entry = this.entry(name)
    refuseHuge(entry, mostBytes)
    const packed = Readable.from(this.packed(entry), { objectMode: false })
    const plain = entry.deflated ? pipeline(packed, createInflateRaw(INFLATING), () => {}) : packed
    let [size, checksum] = [0, 0]
    try {
      for await (const piece of plain) {
        size += piece.length
        if (size > entry.size) throw damaged(`${name} unpacks to more than the ${entry.size} bytes that it states`)
        checksum = crc32(piece, checksum)
        yield piece
      }
    } catch (error) {
      throw String(codeOf(error)).startsWith('Z_') ? damaged(`${name}: ${messageOf(error)}`) : error
    }
    if (checksum !== entry.checksum) throw damaged(`${name} does not match its checksum`)
  }

  private entry(name: string): Entry {
    const entry = this.entries.get(name.toLowerCase())
    if (!entry) throw damaged(`it lacks ${name}`)
    return entry
  }

  private *packed({ start, packedSize }: Entry): Generator<Buffer> {
    const header = this.read(start, 30)
    const first = start + header.length + header.readUInt16LE(26) + header.readUInt16LE(28)
    for (let at = 0; at < packedSize; at += PIECE_BYTES) {
      yield this.read(first + at, Math.min(PIECE_BYTES, packedSize - at))
    }
  }

  private read(start: number, length: number): Buffer {
    return bufferOf(this.file.slice(start, start + length))
  }

  private findDirectory(): Buffer {
    const length = Math.min(this.file.size, LONGEST_ENDING)
    const ending = this.read(this.file.size - length, length)
    const at = ending.lastIndexOf(DIRECTORY_END)
    if (at < 0) throw damaged('it ends too soon')
    const [size, start] = [ending.readUInt32LE(at + 12), ending.readUInt32LE(at + 16)]
    if (size !== IN_ZIP64 && start !== IN_ZIP64) return this.read(start, size)
    const wide = this.read(Number(ending.readBigUInt64LE(at - 12)), 56)
    return this.read(Number(wide.readBigUInt64LE(48)), Number(wide.readBigUInt64LE(40)))
  }

  private readDirectory(directory: Buffer): void {
    for (let at = 0; at < directory.length && directory.readUInt32LE(at) === DIRECTORY_ENTRY; ) {
      const nameEnd = at + 46 + directory.readUInt16LE(at + 28)
      const extrasEnd = nameEnd + directory.readUInt16LE(at + 30)
      const name = directory.toString('utf8', at + 46, nameEnd).replaceAll('\\', '/')
      if (directory[at + 8] & 1) throw new Fault('a password protects it', { hint: 'Save it with no password.' })
      const narrow = [24, 20, 42].map((offset) => directory.readUInt32LE(at + offset))
      const [size, packedSize, start] = widened(narrow, directory.subarray(nameEnd, extrasEnd))
      const [deflated, checksum] = [directory.readUInt16LE(at + 10) !== 0, directory.readUInt32LE(at + 16)]
      this.entries.set(name.toLowerCase(), { name, deflated, checksum, size, packedSize, start })
      at = extrasEnd + directory.readUInt16LE(at + 32)
    }
  }
}

function refuseHuge({ name, size, packedSize }: Entry, mostBytes: number): void {
  if (size <= Math.min(mostBytes, Math.max(SMALL_PART_BYTES, MOST_INFLATION * packedSize))) return
  throw new Fault(`the workbook is too large: ${name} unpacks from ${packedSize} bytes to ${size}`, {
    hint: `It may unpack to ${mostBytes / 2 ** 20} MiB, and past 16 MiB to ${MOST_INFLATION} times its size. Save the sheet as CSV.`,
  })
}

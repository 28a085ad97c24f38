import type { ByteReader } from '../component/byte-reader.js'
import { Fault } from '../component/errors.js'
import type { Format, Opened } from '../component/format.js'
import type { Host } from '../component/host.js'
import type { Lookahead } from '../component/lookahead.js'
import { namesOf } from '../component/schema.js'
import type { ByteInput, Feed, Piece } from '../component/source.js'
import { onDemand } from '../data/on-demand.js'
import { unionOf } from '../plan/union.js'
import { type ChunkBuffers, readChunks } from './chunks.js'
import { plainBytes } from './plain-bytes.js'

type Closable = Pick<ByteReader, 'close'>

/** What a format made of an input's start. */
interface Opening {
  opened: Opened<unknown>
  /** The checksum of all the bytes that it looked at, and how many of them come before the first row. */
  start?: { checksum: number; length: number }
}

interface Reading extends Opening {
  input: ByteInput
  ahead: Lookahead
  /** The bytes read since the last call, before decompression. */
  progress(): number
  close(): Promise<void>
}

export interface ByteFeedOptions {
  format: Format
  formatOptions: Record<string, unknown>
  encoding: string | undefined
  maxRecordBytes: number
  declared: readonly string[]
  buffers: ChunkBuffers
  host: Host
}

function inInput({ name }: ByteInput, thrown: unknown): Fault {
  const { message, details } = Fault.of(thrown)
  return new Fault(`${name}${details.line === undefined ? '' : `:${details.line}`}: ${message}`, details)
}

const zlib = onDemand<typeof import('node:zlib')>('node:zlib')

/** Finding a header is most of the work on a small file, so it is not done again while the file starts the same. */
async function openingOf(ahead: Lookahead, open: () => Promise<Opened<unknown>>, earlier?: Opening): Promise<Opening> {
  const { bytes, passed } = ahead
  const checksum = zlib().crc32(bytes)
  if (earlier?.start?.checksum === checksum) {
    ahead.skip(earlier.start.length)
    return earlier
  }
  const opened = await open()
  const length = ahead.passed - passed
  const isRepeatable = 'layout' in opened && length + ahead.bytes.length === bytes.length
  return { opened, start: isRepeatable ? { checksum, length } : undefined }
}

/** Joins any transport to any format. */
export async function openByteFeed(inputs: ByteInput[], options: ByteFeedOptions): Promise<Feed> {
  const { format, formatOptions, encoding, maxRecordBytes, declared, buffers, host } = options
  const openReaders = new Set<Closable>()
  const closeAll = async () => void (await Promise.all(Array.from(openReaders, (reader) => reader.close())))
  // A pipe may still be waiting for its first line when the run is torn down.
  host.signal.addEventListener('abort', () => closeAll().catch(() => {}))

  async function open(input: ByteInput, earlier?: Opening): Promise<Reading> {
    try {
      const raw = await input.open()
      let bytesRead = 0
      const { readAt } = raw
      const copies: Closable[] = []
      const counted: ByteReader = {
        async read(into) {
          const count = await raw.read(into)
          bytesRead += count
          return count
        },
        readAt:
          readAt &&
          ((into, position) => {
            bytesRead += into.length
            return readAt(into, position)
          }),
        close: async () => void (openReaders.delete(counted) && (await raw.close())),
      }
      openReaders.add(counted)
      const ahead = await plainBytes(input, counted, format.text ? { encoding } : undefined)
      const note = (message: string) => host.note(`${input.name}: ${message}`)
      const file = async () => {
        const { byteFileOf, copyToDisk } = await import('./byte-file.js')
        if (ahead.readAt && input.size !== undefined) return byteFileOf(ahead.readAt, input.size)
        const copy = await copyToDisk(ahead)
        openReaders.add(copy)
        copies.push(copy)
        return copy
      }
      const chunkBuffer = (size: number) => buffers.takeWhole(size)
      const readingHost = { ...host, note, file, chunkBuffer, source: input.name, declared, maxRecordBytes }
      const openFormat = async () => format.reading.open(ahead, formatOptions, readingHost)
      const { opened, start } =
        inputs.length > 1 ? await openingOf(ahead, openFormat, earlier) : { opened: await openFormat() }
      const progress = () => {
        const count = bytesRead
        bytesRead = 0
        return count
      }
      const close = async () => {
        for (const copy of copies) if (openReaders.delete(copy)) await copy.close()
        await ahead.close()
      }
      return { input, ahead, opened, start, progress, close }
    } catch (thrown) {
      throw inInput(input, thrown)
    }
  }

  async function* piecesOf({ input, ahead, opened, progress, close }: Reading): AsyncGenerator<Piece> {
    try {
      if ('batches' in opened) {
        for await (const decoded of opened.batches) yield { ...decoded, bytesRead: progress() }
        return
      }
      if ('chunks' in opened) {
        let firstLine: number | undefined = 1
        for (const chunk of opened.chunks) {
          yield {
            chunk: { ...chunk, last: true, firstLine, maxRecordBytes, source: input.name },
            bytesRead: progress(),
          }
          firstLine = undefined
        }
        return
      }
      const { layout } = opened
      let firstLine: number | undefined = opened.firstLine
      for await (const { bytes, last } of readChunks(ahead, (bytes) => format.reading.cut(bytes, layout), buffers)) {
        yield { chunk: { bytes, last, layout, firstLine, maxRecordBytes, source: input.name }, bytesRead: progress() }
        firstLine = undefined
      }
    } catch (thrown) {
      throw inInput(input, thrown)
    } finally {
      await close()
    }
  }

  // Files are opened for their columns and closed again, as a glob may match more than there are handles.
  const firstLooks: { schema: Opened<unknown>['schema']; kept?: Reading; opening?: Opening }[] = []
  for (const input of inputs) {
    const reading = await open(input)
    if (input.size !== undefined) await reading.close()
    const { opened, start } = reading
    const kept = input.size === undefined ? reading : undefined
    firstLooks.push({ schema: opened.schema, kept, opening: start && { opened, start } })
  }
  const schemas = firstLooks.flatMap(({ schema }) => schema ?? [])
  const rereadable = firstLooks.every(({ kept }) => !kept)
  const columnsOf = ({ schema }: Pick<Opened<unknown>, 'schema'>) => JSON.stringify(schema && namesOf(schema))

  return {
    schema: schemas.length > 0 ? unionOf(schemas) : undefined,
    rereadable,
    size: rereadable ? inputs.reduce((sum, { size = 0 }) => sum + size, 0) : undefined,
    async *read() {
      for (const [index, input] of inputs.entries()) {
        const reading = firstLooks[index].kept ?? (await open(input, firstLooks[index].opening))
        if (columnsOf(reading.opened) !== columnsOf(firstLooks[index])) {
          throw new Fault(`${input.name}: its columns changed during the run`, {
            hint: 'Run again once it is written.',
          })
        }
        yield* piecesOf(reading)
      }
    },
    close: closeAll,
  }
}

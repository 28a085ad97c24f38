import { createReadStream } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import { createGunzip } from 'node:zlib'
import { Fault, messageOf } from '../../../lib/component/errors.js'
import { isGzipped } from '../gzip-member.js'
import { readRange } from '../with-file.js'

const LF = 0x0a

interface Ends {
  first: Buffer
  lastByte?: number
  length: number
}

async function endsOfPlain(path: string, size: number, wanted: number): Promise<Ends> {
  const [lastByte] = await readRange(path, size - 1, size)
  return { first: await readRange(path, 0, wanted), lastByte, length: size }
}

/** Only a reading of the whole file shows that its last member is whole. */
async function endsOfGzip(path: string, wanted: number): Promise<Ends> {
  const ends: Ends = { first: Buffer.alloc(0), length: 0 }
  await pipeline(createReadStream(path), createGunzip({ chunkSize: 1 << 18 }), async (pieces) => {
    for await (const piece of pieces) {
      if (ends.length < wanted) ends.first = Buffer.concat([ends.first, piece]).subarray(0, wanted)
      ends.lastByte = piece.at(-1)
      ends.length += piece.length
    }
  }).catch((cause) => {
    const hint = 'Move this file away, or write to another.'
    throw new Fault(`${path} cannot be added to, as it is not whole gzip: ${messageOf(cause)}`, { hint, cause })
  })
  return ends
}

/** Refuses a file that rows cannot be added to, and gives the length of its content. */
export async function checkExisting(path: string, size: number, head: Uint8Array): Promise<number> {
  if (size === 0) return 0
  const { first, lastByte, length } = await (isGzipped(path)
    ? endsOfGzip(path, head.length)
    : endsOfPlain(path, size, head.length))
  if (length === 0) return 0
  // No write of ours left it so, and only its author knows whether the line is whole.
  if (lastByte !== LF) {
    throw new Fault(`${path} ends in the middle of a line`, { hint: 'Finish or remove that line, and start again.' })
  }
  if (first.equals(head)) return length
  const hint = 'An endless flow adds to its files. Move this one away, or write to another.'
  throw new Fault(`${path} is there already, with other columns`, { hint })
}

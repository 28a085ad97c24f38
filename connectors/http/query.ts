import { createHash } from 'node:crypto'
import { Fault, messageOf } from '../../lib/component/errors.js'
import { isOutage } from '../../lib/component/outage.js'
import { suggestName } from '../../lib/data/names.js'
import type { Client, Reply } from './client.js'
import { ListSplitter } from './list-splitter.js'
import type { HttpOptions } from './options.js'
import { type Page, Pager, refuseFirstOfMany, refuseUnaskedPages, valuesByPath } from './paging.js'

/** So much of a page is held back until it is whole, so that one which breaks off can be asked for again. */
const HELD_BYTES = 16 << 20

/** A page that is being read. */
class PageReader {
  readonly splitter: ListSplitter

  constructor(
    readonly reply: Reply,
    private readonly path: string,
  ) {
    this.splitter = new ListSplitter(path)
  }

  /** Gives its next lines, and nothing once they have all been given. */
  async read(wanted: number): Promise<Uint8Array[]> {
    const pieces: Uint8Array[] = []
    for (let length = 0; length < wanted; ) {
      const { done, value } = await this.reply.body.next()
      if (done) break
      const lines = this.splitter.linesIn(value)
      if (lines.length > 0) pieces.push(lines)
      length += lines.length
    }
    return pieces
  }

  end(): Page {
    const { splitter, path, reply } = this
    const envelope = splitter.end()
    if (splitter.place === 'after') return { reply, envelope, rows: splitter.count }
    const lists = Array.from(valuesByPath(envelope)).flatMap(([name, value]) => (Array.isArray(value) ? name : []))
    const advice = Array.isArray(envelope) ? 'The reply is itself a list, so leave out rows.' : 'It has no list at all.'
    const hint = lists.length > 0 ? `Set rows. ${suggestName(path, lists, 'lists')}` : advice
    throw new Fault(path ? `the reply has no list at ${path}` : 'the reply is not a list', { hint, path: ['rows'] })
  }
}

interface Started {
  page: PageReader
  held: Uint8Array[]
}

async function* restOf(page: PageReader): AsyncGenerator<Uint8Array> {
  try {
    for (let pieces = await page.read(1); pieces.length > 0; pieces = await page.read(1)) yield* pieces
  } catch (thrown) {
    const hint = 'Run again. Pages of under 16 MiB are asked for again by themselves.'
    throw isOutage(thrown) ? new Fault(`a long reply broke off: ${messageOf(thrown)}`, { hint }) : thrown
  }
}

/** The rows of every page of a JSON query, as JSON Lines. */
export async function* queryLines(
  client: Client,
  base: URL,
  { rows = '', page: paging }: HttpOptions,
  note: (message: string) => void,
): AsyncGenerator<Uint8Array> {
  const pager = paging ? new Pager(base, paging, note) : undefined

  async function start(url: URL): Promise<Started> {
    const page = new PageReader(await client.get(url, { accept: 'application/json' }), rows)
    if (paging === undefined) refuseUnaskedPages(page.reply)
    return { page, held: await page.read(HELD_BYTES) }
  }

  let previous = ''
  let url: URL | undefined = pager?.first() ?? base
  while (url) {
    const { page, held }: Started = await client.patiently(start.bind(null, url))
    const print = held.reduce((hash, piece) => hash.update(piece), createHash('sha1')).digest('hex')
    if (print === previous && page.splitter.count > 0) {
      const hint = 'The server may not know the names under page. If the rows really repeat, ask for their key too.'
      throw new Fault('two pages in a row are the same', { hint, path: ['page'] })
    }
    previous = print
    yield* held.splice(0)
    yield* restOf(page)
    const whole = page.end()
    if (paging === undefined) refuseFirstOfMany(whole)
    url = pager?.after(whole)
  }
}

import { type ByteReader, readerOfStream } from '../../lib/component/byte-reader.js'
import type { Host } from '../../lib/component/host.js'
import { defineSource } from '../../lib/component/source.js'
import { type Address, addressOf, shown } from './address.js'
import { Client } from './client.js'
import { download } from './download.js'
import { type HttpOptions, httpOptions } from './options.js'
import { queryLines } from './query.js'

const isQuery = ({ rows, page }: { rows?: unknown; page?: unknown }) => rows !== undefined || Boolean(page)

function readerOf(address: Address, options: HttpOptions, host: Host): ByteReader {
  const closing = new AbortController()
  const client = new Client(address, options, host, closing.signal)
  const reader = readerOfStream(
    isQuery(options)
      ? queryLines(client, address.url, options, host.note)
      : download(client, address.url, options.page !== false),
  )
  return {
    read: reader.read,
    close() {
      closing.abort()
      return reader.close()
    },
  }
}

const sourceFor = (name: string) =>
  defineSource({
    name,
    summary: 'Reads a remote file, or the pages of a JSON query.',
    carries: 'bytes',
    options: httpOptions,
    fileName(options) {
      const path = String(options.path ?? options.from).replace(/^\w+:\/\/[^/]*|[?#].*/gs, '')
      if (isQuery(options)) return 'rows.jsonl'
      return /\.[a-z]\w*$/i.test(path) ? path : 'reply.json'
    },
    open(options, host) {
      const address = addressOf(options)
      return [{ name: shown(address.url), open: () => readerOf(address, options, host) }]
    },
  })

export const http = sourceFor('http')
export const https = sourceFor('https')

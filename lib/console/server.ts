import { randomBytes, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { createRequire } from 'node:module'
import type { AddressInfo } from 'node:net'
import { dirname, join } from 'node:path'
import { Fault, messageOf } from '../component/errors.js'
import type { Live } from './protocol.js'

const LARGEST_REQUEST = 4 << 20
const PUSH_MILLISECONDS = 250

/** The only files that are served. No part of a request ever becomes a path. */
const staticFiles = new Map([
  ['/', { name: 'index.html', type: 'text/html' }],
  ['/console.js', { name: 'console.js', type: 'text/javascript' }],
  ['/console.css', { name: 'console.css', type: 'text/css' }],
  ['/LICENSES.txt', { name: 'LICENSES.txt', type: 'text/plain' }],
])

const commonHeaders = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cache-control': 'no-store',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
}

/** What a console answers with. */
export interface Service {
  /** Gives nothing for a call that it does not have. */
  answer(call: string, request: unknown): Promise<object> | undefined
  live(): Live
  /** What was thrown, as a text with no secret in it. */
  explain(thrown: unknown): string
}

export interface ConsoleServer {
  /** With the token in it. */
  url: string
  close(): void
}

/** Any port will do, since a tunnel may change it. The name is what another site's DNS cannot supply. */
const loopbackHost = /^(127\.0\.0\.1|localhost)(:\d{1,5})?$/

function refusalOf({ headers }: IncomingMessage, query: string, token: string): [number, string] | undefined {
  const { host = '', origin, authorization } = headers
  if (!loopbackHost.test(host)) return [403, 'The console answers only at 127.0.0.1 and localhost.']
  if (origin !== undefined && origin !== `http://${host}`) return [403, 'The console answers only its own page.']
  const given = Buffer.from(authorization?.replace('Bearer ', '') ?? new URLSearchParams(query).get('token') ?? '')
  const isRight = given.length === token.length && timingSafeEqual(given, Buffer.from(token))
  return isRight ? undefined : [401, 'Open the whole address that was printed at the start, with its token.']
}

async function bodyOf(request: IncomingMessage): Promise<unknown> {
  const pieces: Buffer[] = []
  let length = 0
  for await (const piece of request) {
    length += piece.length
    if (length <= LARGEST_REQUEST) pieces.push(piece)
  }
  if (length > LARGEST_REQUEST) throw new Fault('a request may be 4 MiB at most')
  return JSON.parse(Buffer.concat(pieces).toString())
}

function send(response: ServerResponse, status: number, type: string, body: string): void {
  response.writeHead(status, { ...commonHeaders, 'content-type': `${type}; charset=utf-8` }).end(body)
}

async function staticFile(name: string, token: string): Promise<string> {
  const root = dirname(createRequire(import.meta.url).resolve('millrace/package.json'))
  const text = await readFile(join(root, 'dist/console', name), 'utf8')
  // A cookie would also go to every other server on this host, so the page's own files carry the token.
  return name === 'index.html' ? text.replaceAll('TOKEN', token) : text
}

/** Sends a line whenever the figures have changed. Gives what ends it, after the last ones. */
function streamLive(response: ServerResponse, service: Service): () => void {
  let last = ''
  function push() {
    const line = `${JSON.stringify(service.live())}\n`
    if (line !== last) response.write(line)
    last = line
  }
  response.writeHead(200, { ...commonHeaders, 'content-type': 'application/x-ndjson' })
  // A page that has stopped reading must not fill the flow's memory.
  const timer = setInterval(() => response.writableNeedDrain || push(), PUSH_MILLISECONDS)
  response.on('close', () => clearInterval(timer))
  push()
  return () => {
    clearInterval(timer)
    push()
    response.end()
  }
}

/** Serves the page and its calls on loopback, to whoever has the token. */
export async function serveConsole(port: number, service: Service): Promise<ConsoleServer> {
  if (!Number.isInteger(port) || port < 0 || port > 65_535)
    throw new Fault('console: a port is a number from 0 to 65535')
  const token = randomBytes(24).toString('hex')
  const streams = new Set<() => void>()

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path, query = ''] = (request.url ?? '').split('?')
    const refusal = refusalOf(request, query, token)
    if (refusal) return send(response, refusal[0], 'text/plain', refusal[1])

    const file = request.method === 'GET' && staticFiles.get(path)
    if (file) return send(response, 200, file.type, await staticFile(file.name, token))
    if (request.method === 'GET' && path === '/api/live') {
      const end = streamLive(response, service)
      streams.add(end)
      return void response.on('close', () => streams.delete(end))
    }
    const isCall = request.method === 'POST' && path.startsWith('/api/')
    const reply = isCall && service.answer(path.slice('/api/'.length), await bodyOf(request))
    if (reply) send(response, 200, 'application/json', JSON.stringify(await reply))
    else send(response, 404, 'text/plain', 'This console has no such page or call.')
  }

  const server = createServer((request, response) => {
    respond(request, response).catch((thrown) => {
      if (response.headersSent) response.destroy()
      else send(response, 400, 'text/plain', service.explain(thrown))
    })
  })
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((cause) => {
    throw new Fault(`console: ${messageOf(cause)}`, { hint: 'Choose another port.', cause })
  })
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/?token=${token}`,
    close() {
      for (const end of streams) end()
      server.close().closeAllConnections()
    },
  }
}

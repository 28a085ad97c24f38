import { Fault, messageOf } from '../../lib/component/errors.js'
import { isOutage } from '../../lib/component/outage.js'
import type { Client, Reply } from './client.js'
import { refuseUnaskedPages } from './paging.js'

/** What names this very version of a file, if a part of it can be asked for. */
function versionOf({ headers }: Reply): string | undefined {
  const tag = headers.get('etag')
  return tag?.startsWith('"') && !headers.has('content-encoding') ? tag : undefined
}

const brokeOff = (received: number, why: string) =>
  new Fault(`the download broke off after ${received} bytes: ${why}`, { hint: 'Run again.' })

/** The bytes of a remote file. A download that breaks off goes on from where it was, if the file is still the same. */
export async function* download(client: Client, url: URL, mayHavePages: boolean): AsyncGenerator<Uint8Array> {
  let received = 0
  let version: string | undefined
  let reply: Reply | undefined

  async function request(): Promise<Reply> {
    const rest = received > 0 && version ? { range: `bytes=${received}-`, 'if-range': version } : undefined
    const reply = await client.get(url, { 'accept-encoding': 'identity', ...rest })
    if (
      rest &&
      (versionOf(reply) !== version || !reply.headers.get('content-range')?.startsWith(`bytes ${received}-`))
    ) {
      throw brokeOff(received, 'the file has changed, or the server cannot send a part of it')
    }
    if (mayHavePages) refuseUnaskedPages(reply)
    version = versionOf(reply)
    return reply
  }

  async function nextPiece(): Promise<Uint8Array | undefined> {
    reply ??= await request()
    try {
      return (await reply.body.next()).value ?? undefined
    } catch (thrown) {
      reply = undefined
      throw received > 0 && !version && isOutage(thrown) ? brokeOff(received, messageOf(thrown)) : thrown
    }
  }

  for (let piece = await client.patiently(nextPiece); piece; piece = await client.patiently(nextPiece)) {
    const isPage = received === 0 && reply?.headers.get('content-type')?.includes('html')
    if (isPage && Buffer.from(piece).toString().trimStart().startsWith('<')) {
      const hint = 'It may be asking you to sign in. Check auth, and that the URL is that of the file itself.'
      throw new Fault('the server sent a web page', { hint })
    }
    received += piece.length
    yield piece
  }
}

import { Fault, messageOf, RetryableError } from '../../lib/component/errors.js'
import type { Host } from '../../lib/component/host.js'
import { isOutage, retryOutage } from '../../lib/component/outage.js'
import { whenAborted } from '../../lib/component/waiting.js'
import { type Address, shown } from './address.js'
import type { HttpOptions } from './options.js'

const MOST_REDIRECTS = 10
const LONGEST_COMPLAINT = 200
const redirects = [301, 302, 303, 307, 308]
const outages = [408, 429, 502, 503, 504]

export interface Reply {
  /** After any redirects. */
  url: URL
  status: number
  headers: Headers
  /** Throws an outage if it breaks off or falls silent. */
  body: AsyncGenerator<Uint8Array, void>
}

/** `Retry-After` is a count of seconds or a date. */
function waitAskedBy(headers: Headers): number | undefined {
  const asked = headers.get('retry-after') ?? ''
  return (/^\d+$/.test(asked) ? 1000 * Number(asked) : Date.parse(asked) - Date.now()) || undefined
}

/** Makes the requests of one source. */
export class Client {
  private readonly pending = new Set<AbortController>()
  private hasAnswered = false
  private hasSucceeded = false

  constructor(
    private readonly address: Address,
    private readonly options: HttpOptions,
    private readonly host: Host,
    private readonly signal: AbortSignal,
  ) {
    whenAborted(signal, () => {
      for (const request of this.pending) request.abort(signal.reason)
    })
  }

  /** Repeats `attempt` through an outage. */
  async patiently<T>(attempt: () => Promise<T>): Promise<T> {
    try {
      return await attempt()
    } catch (thrown) {
      if (isOutage(thrown)) this.host.log('warn', 'the server is out of reach; retrying', { reason: messageOf(thrown) })
      const retryFor = this.options.retryFor ?? (this.hasAnswered ? 300_000 : 10_000)
      return retryOutage(thrown, attempt, { retryFor, endless: false, signal: this.signal })
    }
  }

  /** Gives a reply that is a success. Redirects are followed here, since `fetch` would hand on custom headers. */
  async get(first: URL, headers: Record<string, string>): Promise<Reply> {
    let url = first
    for (let followed = 0; followed <= MOST_REDIRECTS; followed++) {
      const reply = await this.request(url, headers)
      const location = redirects.includes(reply.status) && reply.headers.get('location')
      if (reply.status < 300) {
        this.hasSucceeded = true
        return reply
      }
      const complaint = await this.complaintIn(reply)
      if (!location) throw this.refusal(reply, complaint)
      url = new URL(location, url)
    }
    throw new Fault(`the server redirected more than ${MOST_REDIRECTS} times`, { hint: 'Check the URL.' })
  }

  private async request(url: URL, own: Record<string, string>): Promise<Reply> {
    if (!/^https?:$/.test(url.protocol) || url.username || url.password) {
      throw new Fault(`the server pointed to ${shown(url)}, which is not a plain http or https URL`)
    }
    this.signal.throwIfAborted()
    const headers = new Headers(own)
    if (url.origin === this.address.url.origin) for (const header of this.address.headers) headers.set(...header)
    const request = new AbortController()
    this.pending.add(request)
    const response = await this.inTime(fetch(url, { headers, redirect: 'manual', signal: request.signal }), request)
    this.hasAnswered = true
    return { url, status: response.status, headers: response.headers, body: this.piecesOf(response, request) }
  }

  private async *piecesOf({ body }: Response, request: AbortController): Reply['body'] {
    try {
      const reader = body?.getReader()
      while (reader) {
        const { done, value } = await this.inTime(reader.read(), request)
        if (done) return
        yield value
      }
    } finally {
      this.pending.delete(request)
      request.abort()
    }
  }

  /** Only the wait for the server is timed, so a flow may hold a reply back for as long as it must. */
  private async inTime<T>(waiting: Promise<T>, request: AbortController): Promise<T> {
    const { timeout } = this.options
    const timer = setTimeout(() => request.abort(new RetryableError(`no answer for ${timeout / 1000} s`)), timeout)
    try {
      return await waiting
    } catch (thrown) {
      this.pending.delete(request)
      // All that `fetch` itself says is that it failed.
      const { cause = thrown } = thrown as Error
      const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause)
      const isCut = (cause as Error).name === 'ResponseContentLengthMismatchError'
      throw isOutage(thrown) || isCut ? new RetryableError(reason) : new Fault(reason)
    } finally {
      clearTimeout(timer)
    }
  }

  /** The start of what the server says, unless it is a web page. */
  private async complaintIn({ body, headers }: Reply): Promise<string> {
    for await (const piece of body) {
      if (headers.get('content-type')?.includes('html')) break
      const text = this.address.withoutSecrets(Buffer.from(piece).toString())
      return text
        .replace(/[\s\p{Cc}]+/gu, ' ')
        .trim()
        .slice(0, LONGEST_COMPLAINT)
    }
    return ''
  }

  private refusal({ url, status, headers }: Reply, complaint: string): Error {
    const isOwn = url.origin === this.address.url.origin
    const message = `${isOwn ? 'the server' : url.origin} answered ${status}${complaint && `: ${complaint}`}`
    // Some servers answer 500 to a bad query, so it counts as an outage only once the query has worked.
    if (outages.includes(status) || (status === 500 && this.hasSucceeded)) {
      return new RetryableError(message, { retryAfter: waitAskedBy(headers) })
    }
    if (status !== 401 && status !== 403) return new Fault(message, { hint: 'Check the URL and its query.' })
    const hint = isOwn ? 'Check auth and headers.' : 'Credentials go only to the origin of the location. Name this one.'
    return new Fault(message, { hint })
  }
}

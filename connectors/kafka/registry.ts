import { Fault, messageOf, RetryableError } from '../../lib/component/errors.js'
import type { Host } from '../../lib/component/host.js'
import { retryOutage } from '../../lib/component/outage.js'
import { whenAborted } from '../../lib/component/waiting.js'
import { parseJson } from '../../lib/data/json.js'
import type { SharedOptions } from './options.js'

const REQUEST_MILLISECONDS = 10_000
const MOST_CACHED = 1000
const CONTENT_TYPE = 'application/vnd.schemaregistry.v1+json'

export interface Registered {
  id: number
  schema: string
  schemaType?: string
  references?: unknown[]
}

/** The few calls that we need of a Confluent-compatible schema registry. An outage is retried, and then fails the run. */
export class Registry {
  private readonly url: URL
  private readonly authorization: Record<string, string>
  private readonly schemas = new Map<number, string>()
  private hasAnswered = false

  constructor(
    private readonly options: SharedOptions,
    private readonly host: Host,
  ) {
    if (!options.registry)
      throw new Fault('Avro on a topic needs a schema registry', { hint: 'Set registry to its URL.' })
    const given: { url: string; username?: string; password?: string; token?: string } = options.registry
    this.url = new URL(given.url.replace(/\/*$/, '/'))
    const {
      username = decodeURIComponent(this.url.username),
      password = decodeURIComponent(this.url.password),
      token,
    } = given
    const basic = `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`
    this.authorization = token || username ? { authorization: token ? `Bearer ${token}` : basic } : {}
    Object.assign(this.url, { username: '', password: '' })
  }

  /** Gives nothing for an id that the registry does not have. */
  async schemaOf(id: number): Promise<string | undefined> {
    if (this.schemas.has(id)) return this.schemas.get(id)
    const found = await this.call(`schemas/ids/${id}`)
    if (!found || (found.schemaType ?? 'AVRO') !== 'AVRO') return undefined
    if (this.schemas.size === MOST_CACHED) this.schemas.clear()
    this.schemas.set(id, standalone(found))
    return found.schema
  }

  async latest(subject: string): Promise<Registered | undefined> {
    const found = await this.call(`subjects/${encodeURIComponent(subject)}/versions/latest`)
    return found && { id: found.id, schema: standalone(found) }
  }

  async idOf(subject: string, schema: string): Promise<number | undefined> {
    return (await this.call(`subjects/${encodeURIComponent(subject)}`, { schema }))?.id
  }

  async register(subject: string, schema: string): Promise<number> {
    const registered = await this.call(`subjects/${encodeURIComponent(subject)}/versions`, { schema })
    if (registered) return registered.id
    throw new Fault(`the schema registry at ${this.url.host} did not register ${subject}`)
  }

  private call(path: string, body?: object): Promise<Registered | undefined> {
    const { retryFor = this.hasAnswered ? 300_000 : 30_000 } = this.options
    const attempt = () => this.attempt(path, body)
    return attempt().catch((thrown) => {
      if (thrown instanceof RetryableError) this.host.log('warn', 'retrying', { reason: thrown.message })
      return retryOutage(thrown, attempt, { retryFor, endless: true, signal: this.host.signal })
    })
  }

  private async attempt(path: string, body: object | undefined): Promise<Registered | undefined> {
    const name = `the schema registry at ${this.url.host}`
    // Node 20 collects a timeout signal that only `AbortSignal.any` holds, and then it never fires.
    const request = new AbortController()
    const timer = setTimeout(() => request.abort(new Error('no answer in time')), REQUEST_MILLISECONDS)
    const stopListening = whenAborted(this.host.signal, () => request.abort())
    const [status, text] = await fetch(new URL(path, this.url), {
      method: body ? 'POST' : 'GET',
      body: body && JSON.stringify(body),
      headers: { accept: `${CONTENT_TYPE}, application/json`, 'content-type': CONTENT_TYPE, ...this.authorization },
      // Credentials go to their own origin only.
      redirect: 'manual',
      signal: request.signal,
    })
      .then(async (response) => [response.status, await response.text()] as const)
      .catch((error) => {
        this.host.signal.throwIfAborted()
        throw new RetryableError(`${name} is out of reach: ${messageOf(error.cause ?? error)}`)
      })
      .finally(() => {
        clearTimeout(timer)
        stopListening()
      })
    if (status >= 500 || status === 408 || status === 429) throw new RetryableError(`${name} answered ${status}`)
    if (status === 401 || status === 403) throw new Fault(`${name} refused the credentials`, { path: ['registry'] })
    this.hasAnswered = true
    const answer = /^\s*\{/.test(text)
      ? (parseJson(text) as Registered & { error_code?: number; message?: string })
      : undefined
    if (status === 200 && answer && (answer.id !== undefined || answer.schema !== undefined)) return answer
    // Only the registry's own "not found" counts. That of a wrong path would turn every record into a bad one.
    if (status === 404 && (answer?.error_code ?? 0) > 40400) return undefined
    const hint = status === 409 ? 'The schema does not fit the earlier ones of its subject.' : 'Check registry.'
    throw new Fault(`${name} answered ${status}${answer?.message ? `: ${answer.message}` : ''}`, { hint })
  }
}

function standalone({ schema, references = [] }: Registered): string {
  if (references?.length > 0) {
    throw new Fault('a schema in the registry refers to others', {
      hint: 'Register it with those types written out in it.',
    })
  }
  return schema
}

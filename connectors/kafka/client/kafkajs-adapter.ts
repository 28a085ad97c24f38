// Every use of kafkajs is here. It gives us connections, with SASL, versions and the matching of answers. Its cluster,
// consumer and producer are left out: they retry behind the caller's back, and can lose records.
// Its inner objects are those of the pinned version, which a test holds in place.

import type { Socket } from 'node:net'
import { codeOf, Fault, messageOf } from '../../../lib/component/errors.js'
import { onDemand } from '../../../lib/data/on-demand.js'
import { type Address, framedSocket, showAddress } from './framed-socket.js'
import { Setback } from './setback.js'
import type { ClusterOptions, Sasl } from './types.js'

interface InnerConnection {
  chunks: Buffer[]
  isAuthenticated(): boolean
  nextCorrelationId(): number
  processData(data: Buffer): void
  requestQueue: { push(request: object): void; scheduleCheckPendingRequests(): void }
}

interface InnerBroker {
  versions: Record<number, { minVersion: number; maxVersion: number } | undefined>
  connect(): Promise<void>
}

type Maker<T> = new (options: object) => T
const inner = <Module>(path: string) => onDemand<Module>(`kafkajs/src/${path}`)
const poolClass = inner<Maker<{ pool: InnerConnection[] }>>('network/connectionPool')
const brokerClass = inner<Maker<InnerBroker>>('broker')
const errorTable = inner<{ errorCodes: { code: number; type: string; message: string }[] }>('protocol/error')

export function describeCode(code: number, detail?: string): string {
  const known = errorTable().errorCodes.find((each) => each.code === code)
  return `${detail || known?.message || 'Kafka refused'} (${known?.type ?? `error ${code}`})`
}

const ignore = () => {}
const silent = { namespace: () => silent, debug: ignore, info: ignore, warn: ignore, error: ignore }
const NEVER = 2 ** 31 - 1
const TLS_REFUSAL = /^ERR_(TLS|SSL|OSSL)_|CERT|^UNABLE_TO_|^INVALID_(CA|PURPOSE)$/

/** One socket to one broker, for one request at a time. Once broken it stays so. */
export class Connection {
  private readonly inner: InnerConnection
  private readonly broker: InnerBroker
  private readonly name: string
  private socket: Socket | undefined
  private failure: unknown
  private rejectPending: (reason: unknown) => void = ignore

  constructor(
    address: Address,
    private readonly options: ClusterOptions,
  ) {
    const { sasl } = options
    this.name = showAddress(address)
    const connectionPool = new (poolClass())({
      ...address,
      sasl: sasl && innerSasl(sasl, (reason) => this.break(reason)),
      logger: silent,
      clientId: this.clientId,
      socketFactory: ({ onConnect }: { onConnect(): void }) => this.openSocket(address, onConnect),
      // Its own time-outs poll, and leave the socket open.
      connectionTimeout: NEVER,
      enforceRequestTimeout: false,
    })
    this.broker = new (brokerClass())({ connectionPool, logger: silent })
    this.inner = connectionPool.pool[0]
    // It would run a 1 ms timer for ever, over a queue that we never use.
    this.inner.requestQueue.scheduleCheckPendingRequests = ignore
  }

  private get clientId(): string {
    return this.options.clientId ?? 'millrace'
  }

  /** False too when its SASL session is about to expire. */
  get isUsable(): boolean {
    return !this.failure && (!this.options.sasl || this.inner.isAuthenticated())
  }

  /** Our listeners come first, so a dropped socket is never taken for a wrong password. */
  private openSocket(address: Address, onConnect: () => void): Socket {
    const onFrame = (frame: Buffer) => {
      // It keeps the empty end of the last frame, and would copy the whole of this one to join the two.
      this.inner.chunks = []
      this.inner.processData(frame)
    }
    const onNonsense = () => this.break(new Setback(`${this.name} does not answer as a Kafka broker does`))
    try {
      this.socket = framedSocket(address, this.options.ssl, { onConnect, onFrame, onNonsense })
    } catch (error) {
      this.break(this.socketError(error))
      throw error
    }
    return this.socket
      .on('error', (error) => this.break(this.socketError(error)))
      .on('end', () => this.break(new Setback(`${this.name} closed the connection`)))
  }

  private socketError(error: unknown): Error {
    const code = String(codeOf(error) ?? messageOf(error))
    if (!TLS_REFUSAL.test(code) && this.socket) return new Setback(`cannot reach ${this.name} (${code})`)
    // The message for an argument of the wrong type would show it, and it may be a key.
    const reason = code.startsWith('ERR_INVALID_ARG')
      ? code
      : ((error as { reason?: string }).reason ?? messageOf(error))
    const hint = "Check the ssl option: ssl.ca must hold the certificate of the broker's authority."
    return new Fault(`no TLS connection to ${this.name}: ${reason}`, { hint })
  }

  open(): Promise<void> {
    return this.pending((resolve) => {
      this.broker.connect().then(resolve, (error) => {
        const isLogin = error.name === 'KafkaJSSASLAuthenticationError' || /SASL/.test(error.type)
        if (!isLogin) return this.break(new Setback(`${this.name}: ${messageOf(error)}`))
        const hint = 'Check the sasl option: its mechanism and credentials, and that this port expects them.'
        this.break(new Fault(`${this.name} refused the login: ${messageOf(error)}`, { hint }))
      })
    })
  }

  supports(key: number, version: number): boolean {
    const range = this.broker.versions[key]
    return range !== undefined && range.minVersion <= version && version <= range.maxVersion
  }

  /** Goes straight to the queue, because `send` would copy the body three times. */
  exchange(apiKey: number, apiVersion: number, body: readonly Uint8Array[]): Promise<Uint8Array> {
    const correlationId = this.inner.nextCorrelationId()
    const header = Buffer.allocUnsafe(14 + Buffer.byteLength(this.clientId))
    header.writeInt32BE(body.reduce((size, piece) => size + piece.length, header.length - 4))
    header.writeInt16BE(apiKey, 4)
    header.writeInt16BE(apiVersion, 6)
    header.writeInt32BE(correlationId, 8)
    header.writeInt16BE(header.write(this.clientId, 14), 12)
    const sendRequest = () => {
      this.socket?.cork()
      for (const piece of [header, ...body]) this.socket?.write(piece)
      this.socket?.uncork()
    }
    return this.pending((resolve) => {
      const answered = ({ payload }: { payload: Buffer }) => resolve(payload)
      const entry = { apiKey, apiVersion, correlationId, resolve: answered, reject: ignore }
      this.inner.requestQueue.push({ entry, expectResponse: true, sendRequest })
    })
  }

  private pending<T>(begin: (resolve: (value: T) => void) => void): Promise<T> {
    return new Promise((resolve, reject) => {
      this.rejectPending = reject
      if (this.failure) reject(this.failure)
      else begin(resolve)
    })
  }

  break(reason: unknown): void {
    this.failure ??= reason
    this.rejectPending(this.failure)
    // Only an error makes kafkajs clear its timers.
    this.socket?.destroy(new Error('closed'))
  }
}

type SaslExchange = (messages: { request: object; response: object }) => Promise<Buffer>

/** kafkajs takes the refusal of a token for success, so that exchange (RFC 7628) is our own. */
function innerSasl(sasl: Sasl, fail: (reason: Error) => void): object {
  if (sasl.mechanism !== 'oauthbearer') return { ...sasl }
  const { mechanism, token, extensions } = sasl
  async function authenticate(exchange: SaslExchange) {
    let value: string
    try {
      value = typeof token === 'string' ? token : await token()
    } catch (error) {
      return fail(new Setback(`no OAUTHBEARER token: ${messageOf(error)}`))
    }
    const pairs = Object.entries({ auth: `Bearer ${value}`, ...extensions }).map((pair) => `${pair.join('=')}\x01`)
    const message = Buffer.from(`\0\0\0\0n,,\x01${pairs.join('')}\x01`)
    message.writeInt32BE(message.length - 4)
    const response = { decode: (bytes: Buffer) => bytes.subarray(4), parse: (bytes: Buffer) => bytes }
    const challenge = await exchange({ request: { encode: () => message }, response })
    if (challenge.length === 0) return
    throw Object.assign(new Error(`SASL OAUTHBEARER authentication failed: ${challenge}`), { type: 'SASL' })
  }
  const authenticationProvider = ({ saslAuthenticate }: { saslAuthenticate: SaslExchange }) => ({
    authenticate: () => authenticate(saslAuthenticate),
  })
  return { mechanism, authenticationProvider }
}

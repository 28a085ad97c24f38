import { Fault } from '../../../lib/component/errors.js'
import { Turns } from '../../../lib/component/turns.js'
import { type Address, showAddress } from './framed-socket.js'
import { Connection } from './kafkajs-adapter.js'
import type { Api } from './requests.js'
import { Setback } from './setback.js'
import type { ClusterOptions } from './types.js'
import { decode, encode } from './wire.js'

export const REQUEST_TIMEOUT = 30_000
const CONNECT_TIMEOUT = 10_000
const SHORTEST_CONNECT_TIMEOUT = 2000

export interface Call {
  /** Drops the connection, if the request is under way. */
  signal: AbortSignal
  timeout?: number
}

/** A line to one broker that connects when it must. Requests take turns, as they would at the broker. */
export class Link {
  private connection: Connection | undefined
  private readonly turns = new Turns()

  constructor(
    private readonly address: Address,
    private readonly options: ClusterOptions,
  ) {}

  send<Request, Answer>(api: Api<Request, Answer>, request: NoInfer<Request>, call: Call): Promise<Answer> {
    return this.turns.take(() => this.exchange(api, request, call))
  }

  private async exchange<Request, Answer>(api: Api<Request, Answer>, request: Request, call: Call): Promise<Answer> {
    const { signal, timeout = REQUEST_TIMEOUT } = call
    signal.throwIfAborted()
    const connection = this.connection?.isUsable ? this.connection : await this.connect(signal)
    if (!connection.supports(api.key, api.version)) {
      const message = `${showAddress(this.address)} does not take version ${api.version} of ${api.name} requests`
      throw new Fault(message, { hint: 'Use a broker of Kafka 2.5 or later.' })
    }
    const body = encode(api.request, request, api.isFlexible)
    const answer = await this.watch(connection, timeout, signal, () => connection.exchange(api.key, api.version, body))
    try {
      return decode(api.answer, answer, api.isFlexible)
    } catch {
      this.close()
      throw new Setback(`${showAddress(this.address)} sent a damaged answer to a ${api.name} request`)
    }
  }

  private async connect(signal: AbortSignal): Promise<Connection> {
    this.close()
    const connection = new Connection(this.address, this.options)
    this.connection = connection
    const timeout = Math.min(CONNECT_TIMEOUT, Math.max(this.options.retryFor ?? Infinity, SHORTEST_CONNECT_TIMEOUT))
    await this.watch(connection, timeout, signal, () => connection.open())
    return connection
  }

  private async watch<T>(connection: Connection, timeout: number, signal: AbortSignal, work: () => Promise<T>) {
    signal.throwIfAborted()
    const abort = () => connection.break(signal.reason)
    const giveUp = () => connection.break(new Setback(`no answer from ${showAddress(this.address)} in ${timeout} ms`))
    const timer = setTimeout(giveUp, timeout)
    signal.addEventListener('abort', abort)
    try {
      return await work()
    } finally {
      clearTimeout(timer)
      signal.removeEventListener('abort', abort)
    }
  }

  close(): void {
    this.connection?.break(new Setback(`the connection to ${showAddress(this.address)} was closed`))
  }
}

import { connect, isIP, type OnReadOpts, type Socket } from 'node:net'
import { onDemand } from '../../../lib/data/on-demand.js'
import { answerBuffer } from './answer-buffers.js'
import type { ClusterOptions } from './types.js'

const tls = onDemand<typeof import('node:tls')>('node:tls')

const SIZE_BYTES = 4
const FIRST_READ = 16 << 10
/** Far above any answer to our requests, and below what the start of an HTTP or TLS reply reads as. */
const LARGEST_FRAME = 300 << 20
const KEEP_ALIVE_DELAY = 60_000

export interface Address {
  host: string
  port: number
}

export const showAddress = ({ host, port }: Address): string => `${host.includes(':') ? `[${host}]` : host}:${port}`

export interface FrameListener {
  onConnect(): void
  /** A whole answer, with the size that it starts with. */
  onFrame(frame: Buffer): void
  onNonsense(): void
}

/** Only one request is ever under way, so nothing may follow the end of a frame. */
function frameReader({ onFrame, onNonsense }: FrameListener): OnReadOpts {
  const opening = Buffer.allocUnsafeSlow(FIRST_READ)
  let target: Buffer = opening
  let filled = 0
  function callback(count: number): boolean {
    filled += count
    if (target === opening && filled >= SIZE_BYTES) {
      const size = SIZE_BYTES + opening.readUInt32BE()
      if (size > LARGEST_FRAME || size < Math.max(filled, 2 * SIZE_BYTES)) {
        filled = 0
        onNonsense()
        return false
      }
      target = answerBuffer(size)
      opening.copy(target, 0, 0, filled)
    }
    if (filled === target.length) {
      const frame = target
      target = opening
      filled = 0
      onFrame(frame)
    }
    return true
  }
  return { buffer: () => target.subarray(filled), callback }
}

/** Reads each answer straight into a buffer of its size. Gathering a stream's pieces costs a copy and much garbage. */
export function framedSocket({ host, port }: Address, ssl: ClusterOptions['ssl'], listener: FrameListener): Socket {
  const options = { host, port, onread: frameReader(listener) }
  const servername = isIP(host) ? undefined : host
  const socket = ssl
    ? tls().connect({ servername, ...(ssl === true ? {} : ssl), ...options }, listener.onConnect)
    : connect(options, listener.onConnect)
  return socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_DELAY)
}

import type { Duplex } from 'node:stream'
import { joinBytes, viewOf } from '../../../lib/data/byte-writer.js'
import type { RowBuffer } from './row-buffer.js'

const DATA_ROW = 0x44
/** A message's code, and its length, which counts itself. */
const HEAD = 5
/** A row then gives the number of its cells. */
const ROW_HEAD = HEAD + 2

/** Stands between a socket and the driver: rows go into a buffer, and all other messages on to the driver. */
export class RowTap {
  private readonly driver: (message: Buffer) => void
  /** The start of a message that is not yet whole. */
  private pending: Uint8Array[] = []
  private missing = 0

  constructor(
    private readonly socket: Duplex,
    private readonly rows: RowBuffer,
    private readonly onFull: () => void,
  ) {
    this.driver = socket.listeners('data')[0] as (message: Buffer) => void
    socket.on('data', this.receive).off('data', this.driver)
  }

  remove(): void {
    this.socket.on('data', this.driver).off('data', this.receive)
    for (const part of this.pending.splice(0)) this.driver(Buffer.from(part))
    this.socket.resume()
  }

  private readonly receive = (chunk: Buffer): void => {
    this.pending.push(chunk)
    this.missing -= chunk.length
    if (this.missing > 0) return
    const bytes = joinBytes(this.pending)
    const view = viewOf(bytes)
    const at = this.split(bytes, view)
    this.pending = [bytes.subarray(at)]
    this.missing = at + (at + HEAD > bytes.length ? HEAD : 1 + view.getInt32(at + 1)) - bytes.length
  }

  /** Gives where the whole messages end. */
  private split(bytes: Uint8Array, view: DataView): number {
    const { rows } = this
    let at = 0
    while (at + HEAD <= bytes.length) {
      const end = at + 1 + view.getInt32(at + 1)
      if (end > bytes.length) break
      if (bytes[at] !== DATA_ROW) this.driver(Buffer.from(bytes.subarray(at, end)))
      else {
        rows.add(bytes, view, at + ROW_HEAD, end)
        if (rows.isFull) this.onFull()
      }
      at = end
    }
    return at
  }
}

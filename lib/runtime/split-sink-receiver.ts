import type { Encoder } from '../component/format.js'
import type { Piece } from '../component/split.js'
import { END_KEY, type SplitEncoder } from '../plan/split/encoder.js'
import { unpack, valuesOfKey } from '../plan/split/pack.js'
import { ByteSinkReceiver } from './byte-sink-receiver.js'

/** A piece may be one short row, and then takes far more memory than its bytes. */
const MOST_PIECES = 4096

interface Output {
  number: number
  encoder: Encoder
  hasRows: boolean
}

/** Unpacks what a `SplitEncoder` has made, and gives each output its own head, separators and tail. */
export class SplitSinkReceiver extends ByteSinkReceiver<Piece[]> {
  private readonly outputs = new Map<string, Output>()
  private pieces: Piece[] = []

  protected override async write(packs: Uint8Array[]): Promise<void> {
    for (const packed of packs) {
      for (const { key, bytes } of unpack(packed)) {
        if (key === END_KEY) await this.addTails()
        else this.addRows(this.outputs.get(key) ?? (await this.begin(key)), bytes)
        if (this.pieces.length >= MOST_PIECES) await this.writePieces()
      }
    }
    await this.writePieces()
  }

  private async begin(key: string): Promise<Output> {
    const output = { number: this.outputs.size, encoder: (this.encoder as SplitEncoder).encoderOf(key), hasRows: false }
    this.outputs.set(key, output)
    const bytes = (await output.encoder.head?.()) ?? new Uint8Array(0)
    this.pieces.push({ output: output.number, begins: valuesOfKey(key), bytes })
    return output
  }

  private addRows(output: Output, bytes: Uint8Array): void {
    if (bytes.length === 0) return
    const { separator } = output.encoder
    if (output.hasRows && separator) this.pieces.push({ output: output.number, bytes: separator })
    output.hasRows = true
    this.pieces.push({ output: output.number, bytes })
  }

  private async addTails(): Promise<void> {
    for (const { number, encoder } of this.outputs.values()) {
      const bytes = await encoder.tail?.()
      if (bytes) this.pieces.push({ output: number, bytes })
    }
  }

  private async writePieces(): Promise<void> {
    const pieces = this.pieces.splice(0)
    this.running.host.signal.throwIfAborted()
    if (pieces.length > 0) await this.writer.write(pieces)
    const length = pieces.reduce((sum, { bytes }) => sum + bytes.length, 0)
    this.running.counters.addBytes(this.node.id, 'out', length)
  }
}

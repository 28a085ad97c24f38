import { Fault } from '../../lib/component/errors.js'
import { type HighlandStream, highlandLibrary, isHighland } from '../../lib/component/highland/library.js'
import { HighlandReader } from '../../lib/component/highland/reader.js'
import { shown } from '../../lib/component/returned-rows.js'
import { whenAborted } from '../../lib/component/waiting.js'
import type { Row } from '../../lib/data/objects.js'

export type Transform = (rows: HighlandStream<Row>) => HighlandStream

/** One stream through a user's transform. Rows go in as it asks for them. */
export class Passage<Held> {
  private readonly reader: HighlandReader<Held>
  private offered: readonly Row[] = []
  private taken = 0
  private closing = false
  /** Answers the stream's request for a row, while it waits for one. */
  private answer?: () => void

  constructor(transform: Transform, keep: (value: unknown) => Held) {
    const highland = highlandLibrary()
    const input = highland<Row>((push, next) => {
      const answer = () => {
        this.answer = undefined
        if (this.taken < this.offered.length) {
          push(null, this.offered[this.taken++])
          next()
        } else if (this.closing) push(null, highland.nil)
        else {
          this.answer = answer
          this.reader?.changed.ring()
        }
      }
      answer()
    })
    // No row moves before the transform has made all its forks, so none of them can miss one.
    const output: unknown = transform(input)
    if (!isHighland(output)) {
      throw new Fault(`the function gave ${shown(output)}`, { hint: 'Return the Highland stream that it makes.' })
    }
    this.reader = new HighlandReader(output, keep)
  }

  /** The transform has ended its output, as `take` does, and wants no more. */
  get isOver(): boolean {
    return this.reader.ended
  }

  /** Feeds some rows in, and gives how many the transform took. */
  async feed(rows: readonly Row[], emit: (values: Held[]) => Promise<void>, signal: AbortSignal): Promise<number> {
    ;[this.offered, this.taken] = [rows, 0]
    await this.runUntil(() => this.answer !== undefined, emit, signal)
    return this.taken
  }

  /** Ends the input, and waits for the end of the output. */
  async finish(emit: (values: Held[]) => Promise<void>, signal: AbortSignal): Promise<void> {
    this.closing = true
    await this.runUntil(() => false, emit, signal)
    this.close()
  }

  close(): void {
    this.reader.close()
  }

  private async runUntil(isDone: () => boolean, emit: (values: Held[]) => Promise<void>, signal: AbortSignal) {
    const { reader } = this
    const stopListening = whenAborted(signal, () => reader.changed.ring())
    try {
      if (this.answer && !reader.ended) reader.guarded(this.answer)
      for (;;) {
        signal.throwIfAborted()
        const values = reader.take()
        if (values.length > 0) await emit(values)
        else if (reader.ended || isDone()) return
        else await reader.changed.rung()
      }
    } finally {
      stopListening()
    }
  }
}

/// <reference types="highland" preserve="true" />
import { onDemand } from '../../data/on-demand.js'

export type HighlandStream<Value = unknown> = Highland.Stream<Value>

/** What Highland keeps on a stream but leaves out of its types. */
export interface Innards {
  source: (HighlandStream & Innards) | null
  ended?: boolean
  _consumers: unknown[]
  /** Called once the stream has sent its end, or been destroyed. */
  _destructors: (() => void)[]
  destroy(error?: unknown): void
}

export const highlandLibrary = onDemand<HighlandStatic>('highland')

/** Needs no library, and knows the streams of a user's own copy. */
export const isHighland = (value: unknown): value is HighlandStream & Innards =>
  Boolean((value as { __HighlandStream__?: boolean } | null | undefined)?.__HighlandStream__)

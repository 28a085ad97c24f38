import { setTimeout as sleep } from 'node:timers/promises'
import { Fault } from '../../../lib/component/errors.js'

/** A failure that is expected to pass: a broker out of reach, or one that answers with such a `code`. */
export class Setback extends Error {
  constructor(
    message: string,
    readonly code?: number,
  ) {
    super(message)
  }
}

/** Sleeps, or throws the signal's own reason. */
export async function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  await sleep(milliseconds, undefined, { signal }).catch(() => signal.throwIfAborted())
}

export interface Patience {
  readonly retryFor: number
  /** What to do once it has run out. */
  readonly advice: string
  report(reason: string): void
}

// The first is short because a transaction's markers take a few milliseconds, and hold up the next one.
const FIRST_DELAY = 4
const LONGEST_DELAY = 500
const WORTH_REPORTING = 1000

/** One unbroken run of setbacks. */
export class Outage {
  private readonly began = performance.now()
  private delay = FIRST_DELAY
  private isReported = false

  constructor(private readonly patience: Patience) {}

  /** Waits until the next attempt is due. Throws anything but a setback, and gives up when patience has run out. */
  async endure(thrown: unknown, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted()
    if (!(thrown instanceof Setback)) throw thrown
    const { retryFor, advice } = this.patience
    const lasted = performance.now() - this.began
    if (lasted >= retryFor) {
      throw new Fault(`gave up on Kafka after ${retryFor / 1000} s: ${thrown.message}`, { hint: advice })
    }
    if (lasted >= WORTH_REPORTING && !this.isReported) {
      this.isReported = true
      this.patience.report(thrown.message)
    }
    await pause(Math.min(this.delay, retryFor - lasted), signal)
    this.delay = Math.min(1.5 * this.delay, LONGEST_DELAY)
  }
}

/** For work that is repeated on a timer anyway. */
export function ignoreSetback(thrown: unknown): void {
  if (!(thrown instanceof Setback)) throw thrown
}

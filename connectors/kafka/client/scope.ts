import { setMaxListeners } from 'node:events'
import { Fault } from '../../../lib/component/errors.js'

/** A stretch of work that can be called off, and is when the one around it ends. */
export class Scope {
  private readonly controller = new AbortController()
  readonly signal: AbortSignal = this.controller.signal

  constructor(outer?: AbortSignal) {
    setMaxListeners(0, this.signal)
    const follow = () => this.end(outer?.reason)
    outer?.addEventListener('abort', follow)
    this.signal.addEventListener('abort', () => outer?.removeEventListener('abort', follow))
    if (outer?.aborted) follow()
  }

  get isOver(): boolean {
    return this.signal.aborted
  }

  end(reason: unknown = new Fault('the Kafka client was stopped')): void {
    this.controller.abort(reason)
  }

  /** Runs work in the background. What it throws goes to `fail`, unless the scope is over by then. */
  spawn(work: Promise<unknown>, fail: (error: unknown) => void): void {
    work.catch((error) => this.isOver || fail(error))
  }
}

import { setImmediate as nextTurn } from 'node:timers/promises'
import { weighValue } from '../data/weigh.js'

/** The longest that users' code keeps rows from moving on, and timers, heartbeats and scrapes from their turn. */
export const TURN_MILLISECONDS = 50

/** Roughly the most that a stage holds in results that it has not yet handed on. */
const MOST_HELD_BYTES = 4 << 20
const WEIGHED_RESULTS = 8

/** How many results like these may be held at once. */
export function roomFor(results: readonly unknown[]): number {
  const step = Math.ceil(results.length / WEIGHED_RESULTS)
  let bytes = 0
  for (let i = results.length - 1; i >= 0; i -= step) bytes += weighValue(results[i])
  return Math.ceil((MOST_HELD_BYTES * Math.ceil(results.length / step)) / bytes)
}

/** Lets the event loop turn now and then during work that would never wait for it. */
export class Pace {
  private last = performance.now()

  /** Gives something to wait for only if a turn is due. */
  giveWay(): Promise<void> | undefined {
    if (performance.now() - this.last < TURN_MILLISECONDS) return undefined
    return nextTurn().then(() => {
      this.last = performance.now()
    })
  }
}

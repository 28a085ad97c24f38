import { Fault } from '../../lib/component/errors.js'
import type { Input } from '../../lib/component/operator.js'

/** Refuses a verb that gives nothing until its input has ended, if it never will. */
export function requireEnd(verb: string, input: Input): void {
  if (!input.endless) return
  const hint = 'Give the source an end, as stop: end does for a topic, or put a limit ahead of this stage.'
  throw new Fault(`${verb} needs all its rows, and its source is endless`, { hint })
}

import { constants } from 'node:os'
import { FlowError } from '../plan/flow-error.js'

const FAILED = 1
export const REFUSED = 2

export function exitStatusOf(thrown: unknown): number {
  if (thrown instanceof FlowError) return REFUSED
  const { name, cause } = thrown as Error
  const signal = name === 'AbortError' ? constants.signals[cause as NodeJS.Signals] : undefined
  return signal ? 128 + signal : FAILED
}

import { onDemand } from '../../data/on-demand.js'
import type { Whole } from '../../data/whole.js'

const crypto = onDemand<typeof import('node:crypto')>('node:crypto')

/** Up to here, trying every divisor is quicker than a call into OpenSSL. */
const MOST_DIVIDED = 2 ** 32

export function isPrime(value: Whole): boolean {
  if (value > MOST_DIVIDED) return crypto().checkPrimeSync(BigInt(value))
  const number = Number(value)
  if (number < 4 || number % 2 === 0) return number === 2 || number === 3
  for (let divisor = 3; divisor * divisor <= number; divisor += 2) if (number % divisor === 0) return false
  return true
}

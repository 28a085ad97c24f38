/** An exact integer: a number while it is safe, and a bigint only past 2^53, so equal values are `===`. */
export type Whole = number | bigint

const SAFE = Number.MAX_SAFE_INTEGER

// A bigint is several times quicker to compare with another than with a number.
const MOST_NARROW = BigInt(SAFE)
const LEAST_NARROW = -MOST_NARROW

export const narrow = (value: bigint): Whole => (value >= LEAST_NARROW && value <= MOST_NARROW ? Number(value) : value)

export const fitsInt64 = (value: Whole): boolean => typeof value === 'number' || BigInt.asIntN(64, value) === value

export function add(a: Whole, b: Whole): Whole {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a + b) <= SAFE) return a + b
  return narrow(BigInt(a) + BigInt(b))
}

export function subtract(a: Whole, b: Whole): Whole {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a - b) <= SAFE) return a - b
  return narrow(BigInt(a) - BigInt(b))
}

export function multiply(a: Whole, b: Whole): Whole {
  // Adding zero turns -0 into 0.
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a * b) <= SAFE) return a * b + 0
  return narrow(BigInt(a) * BigInt(b))
}

/** What is left by `quotient`, with the sign of `a`. */
export function remainder(a: Whole, b: Whole): Whole {
  if (typeof a === 'number' && typeof b === 'number') return a - Math.trunc(a / b) * b
  return narrow(BigInt(a) % BigInt(b))
}

/** Divides and rounds toward zero. */
export function quotient(a: Whole, b: Whole): Whole {
  // Below 2^53 a quotient never rounds up to a whole number, and this is several times quicker than `%` on floats.
  if (typeof a === 'number' && typeof b === 'number') return Math.trunc(a / b) + 0
  return narrow(BigInt(a) / BigInt(b))
}

const smallPowers = Array.from({ length: 40 }, (_, exponent) => narrow(10n ** BigInt(exponent)))

export const powerOfTen = (exponent: number): Whole =>
  exponent < smallPowers.length ? smallPowers[exponent] : 10n ** BigInt(exponent)

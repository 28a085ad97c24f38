import { decimalOfFloat, floatOf } from '../../data/decimal.js'
import { Problem } from '../../data/problem.js'
import { compareWholes } from '../kernels/order.js'
import * as exact from './exact.js'
import { operators } from './operators.js'
import { isPrime } from './primes.js'
import { type BuiltIn, builtIn, exactly, type Signature, signature } from './signature.js'

/** The forms of a function that rounds to a whole number. */
const toWhole = (rounding: exact.Rounding | undefined, roundFloat: (value: number) => number): Signature[] => [
  signature(['int'], 'int', (value) => value),
  ...exactly((type) => signature([type], type, (value) => exact.rescale(value, 0, rounding), { rounds: true })),
  signature(['float'], 'float', roundFloat),
]

/** The forms of a function that rounds to some places. A float is rounded as the decimal that it is written as. */
const toPlaces = (rounding?: exact.Rounding): Signature[] => [
  ...exactly((type) =>
    signature([type, 'int'], type, (value, places) => exact.rescale(value, Number(places), rounding), { rounds: true }),
  ),
  signature(['float', 'int'], 'float', (value, places) => {
    const written = decimalOfFloat(value)
    return written ? floatOf(exact.rescale(written, Number(places), rounding)) : value
  }),
]

function squareRoot(value: number): number {
  if (value < 0) throw new Problem('out_of_range', 'a negative number has no square root')
  return Math.sqrt(value)
}

function positive(value: number): number {
  if (value <= 0) throw new Problem('out_of_range', 'only a positive number has a logarithm')
  return value
}

function logarithm(base: number, value: number): number {
  if (base === 1) throw exact.divisionByZero()
  const result = Math.log(positive(value)) / Math.log(positive(base))
  // Dividing two rounded logarithms can just miss a whole number, as with LOG(10, 1000).
  return base ** Math.round(result) === value ? Math.round(result) : result
}

/** As in PostgreSQL, NaN passes through, and an argument outside the function's domain is an error. */
const trigonometric = (name: string, summary: string, compute: (value: number) => number) =>
  builtIn(
    `${name}(number)`,
    `${summary}, as a float.`,
    signature(['float'], 'float', (value) => {
      const result = compute(value)
      if (Number.isNaN(result) && !Number.isNaN(value))
        throw new Problem('out_of_range', `${name} cannot take ${value}`)
      return result
    }),
  )

// biome-ignore format: each function reads best as its usage and summary, and then its signatures
export const numberFunctions: BuiltIn[] = [
  builtIn('ROUND(number[, places])', 'The nearest number with so many places. A half goes away from zero.',
    toWhole(undefined, exact.roundHalfEven), toPlaces()),
  builtIn('TRUNC(number[, places])', 'The number cut off after so many places.',
    toWhole(exact.towardZero, Math.trunc), toPlaces(exact.towardZero)),
  builtIn('FLOOR(number)', 'The nearest whole number that is not above it.',
    toWhole(exact.down, Math.floor)),
  builtIn('CEILING(number)', 'The nearest whole number that is not below it.',
    toWhole(exact.up, Math.ceil)),
  builtIn('ABS(number)', 'The number without its sign.',
    signature(['int'], 'int', (value) => exact.int64(exact.magnitude(value))),
    exactly((type) => signature([type], type, ({ units, scale }) => ({ units: exact.magnitude(units), scale }))),
    signature(['float'], 'float', Math.abs)),
  builtIn('SIGN(number)', '-1, 0 or 1.',
    signature(['decimal'], 'int', ({ units }) => compareWholes(units, 0)),
    signature(['float'], 'int', (value) => compareWholes(value, 0))),
  builtIn('MOD(dividend, divisor)', 'The remainder, with the sign of the dividend.',
    operators['%']),
  builtIn('DIV(dividend, divisor)', 'The whole part of the quotient.',
    operators.DIV),
  builtIn('POWER(base, exponent)', 'The base raised to a power. It is exact for a whole exponent.',
    operators['^']),
  builtIn('SQRT(number)', 'The square root, as a float.',
    signature(['float'], 'float', squareRoot)),
  builtIn('EXP(number)', 'e raised to a power, as a float.',
    signature(['float'], 'float', (value) => exact.finite(Math.exp(value), value))),
  builtIn('LN(number)', 'The natural logarithm, as a float.',
    signature(['float'], 'float', (value) => Math.log(positive(value)))),
  builtIn('LOG([base, ]number)', 'The logarithm to a base, or to 10, as a float.',
    signature(['float'], 'float', (value) => Math.log10(positive(value))),
    signature(['float', 'float'], 'float', logarithm)),
  trigonometric('SIN', 'The sine of an angle in radians', Math.sin),
  trigonometric('COS', 'The cosine of an angle in radians', Math.cos),
  trigonometric('TAN', 'The tangent of an angle in radians', Math.tan),
  trigonometric('ASIN', 'The angle in radians that has this sine', Math.asin),
  trigonometric('ACOS', 'The angle in radians that has this cosine', Math.acos),
  trigonometric('ATAN', 'The angle in radians that has this tangent', Math.atan),
  builtIn('IS_PRIME(number)', 'Whether a whole number is prime.',
    signature(['int'], 'bool', isPrime)),
  builtIn('PI()', 'π, as a float.',
    signature([], 'float', () => Math.PI)),
]

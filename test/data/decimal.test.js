import assert from 'node:assert/strict'
import fc from 'fast-check'
import t from 'tap'
import { decimalOf, decimalOfFloat, floatOf, formatDecimal, wholeOf } from '../../dist/lib/data/decimal.js'
import { add, multiply, narrow, quotient, remainder, subtract } from '../../dist/lib/data/whole.js'
import { property } from './property.js'

const around = (centre) => fc.bigInt(centre - 20n, centre + 20n)
const integer = fc.oneof(
  around(0n),
  around(2n ** 53n),
  around(-(2n ** 53n)),
  around(2n ** 52n),
  fc.bigInt(-(10n ** 9n), 10n ** 9n),
  fc.bigInt(),
)

const operations = [
  [add, (a, b) => a + b],
  [subtract, (a, b) => a - b],
  [multiply, (a, b) => a * b],
  [quotient, (a, b) => a / b],
  [remainder, (a, b) => a % b],
]

for (const [operation, exact] of operations) {
  property(
    t,
    `${operation.name} agrees with BigInt`,
    [integer, integer.filter((b) => b !== 0n)],
    (a, b) => {
      assert.equal(operation(narrow(a), narrow(b)), narrow(exact(a, b)))
    },
    3000,
  )
}

property(t, 'a decimal keeps its digits and its scale', [integer, fc.nat(25)], (units, scale) => {
  const value = { units: narrow(units), scale }
  const power = 10n ** BigInt(scale)
  assert.deepEqual(decimalOf(formatDecimal(value)), value)
  assert.equal(floatOf(value), Number(`${units}e-${scale}`))
  assert.equal(wholeOf(value), units % power === 0n ? narrow(units / power) : undefined)
})

const float = fc.oneof(
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc.integer().map((cents) => cents / 100),
)

property(t, 'a float becomes the decimal that it prints as', [float], (value) => {
  assert.deepEqual(decimalOfFloat(value), decimalOf(String(value)))
})

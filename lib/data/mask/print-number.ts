import type { ByteWriter } from '../byte-writer.js'
import { type Decimal, decimalOf, decimalOfFloat } from '../decimal.js'
import type { Print } from '../print.js'
import { isScaled } from '../types.js'
import { type Numbers, wholeAt } from '../vector.js'
import { add, multiply, powerOfTen, quotient, remainder, type Whole } from '../whole.js'
import type { NumberMask } from './number-mask.js'

const ZERO = 0x30

/** Drops the last `places` digits. A half goes to the even neighbour, as in Java. */
function rounded(units: Whole, places: number): Whole {
  const power = powerOfTen(places)
  const kept = quotient(units, power)
  const twiceRest = multiply(remainder(units, power), 2)
  return twiceRest > power || (twiceRest === power && remainder(kept, 2) === 1) ? add(kept, 1) : kept
}

/** Writes `units / 10^scale`, for units that are not negative. */
function printFixed(out: ByteWriter, units: Whole, scale: number, mask: NumberMask): void {
  const { minInteger, minFraction, maxFraction, groupSize, group } = mask
  const kept = scale > maxFraction ? rounded(units, scale - maxFraction) : units
  const digits = kept === 0 ? '' : String(kept)
  const point = digits.length - Math.min(scale, maxFraction)
  const digitAt = (at: number) => (at >= 0 && at < digits.length ? digits.charCodeAt(at) : ZERO)
  let fraction = Math.max(minFraction, Math.min(scale, maxFraction))
  while (!mask.keepsScale && fraction > minFraction && digitAt(point + fraction - 1) === ZERO) fraction--
  const integer = Math.max(digits === '' ? 0 : point, minInteger, fraction === 0 ? 1 : 0)

  out.reserve(10 * integer + fraction + 1)
  for (let left = integer; left > 0; left--) {
    out.byte(digitAt(point - left))
    if (groupSize > 0 && left > 1 && (left - 1) % groupSize === 0) out.text(group)
  }
  if (fraction > 0 || mask.alwaysMark) out.byte(mask.decimal.charCodeAt(0))
  for (let i = 0; i < fraction; i++) out.byte(digitAt(point + i))
}

function printScientific(out: ByteWriter, units: Whole, scale: number, mask: NumberMask): void {
  const { digits: exponentDigits, maxInteger } = mask.exponent as NonNullable<NumberMask['exponent']>
  const excess = Math.max(0, String(units).length - maxInteger - mask.maxFraction)
  const kept = rounded(units, excess)
  const { length } = String(kept)
  const magnitude = length + excess - scale
  // Where the digits before the mark may vary, the exponent is a multiple of their most.
  const isEngineering = maxInteger > 1 && maxInteger > mask.minInteger
  const stepped = isEngineering ? Math.floor((magnitude - 1) / maxInteger) * maxInteger : magnitude - mask.minInteger
  const exponent = units === 0 ? 0 : stepped
  const minInteger = isEngineering ? 1 : mask.minInteger
  const integer = units === 0 ? minInteger : magnitude - exponent
  const minFraction = Math.max(0, mask.minInteger + mask.minFraction - integer)
  const mantissa = { ...mask, minInteger, minFraction, maxFraction: length + minFraction, groupSize: 0 }
  printFixed(out, kept, units === 0 ? 0 : length - integer, mantissa)
  out.text(`E${exponent < 0 ? '-' : ''}${String(Math.abs(exponent)).padStart(exponentDigits, '0')}`)
}

function printNumber(out: ByteWriter, units: Whole, scale: number, mask: NumberMask): void {
  const { prefix, suffix } = units < 0 ? mask.negative : mask.positive
  if (prefix !== '') out.text(prefix)
  const print = mask.exponent ? printScientific : printFixed
  print(out, units < 0 ? -units : units, scale - mask.shift, mask)
  if (suffix !== '') out.text(suffix)
}

/** A float that must be rounded goes by its exact value: 0.135 is a little more than it seems, and 1.005 less. */
function digitsOfFloat(value: number, { maxFraction, shift }: NumberMask): Decimal | undefined {
  const shortest = decimalOfFloat(value)
  const isTie = shortest?.scale === maxFraction + shift + 1 && String(shortest.units).endsWith('5')
  return isTie ? decimalOf(value.toPrecision(100)) : shortest
}

export function numberPrinter(vector: Numbers, mask: NumberMask): Print {
  const { type, values, scales } = vector
  if (type !== 'float')
    return (out, row) => printNumber(out, wholeAt(vector, row), isScaled(type) ? scales[row] : 0, mask)
  return (out, row) => {
    const exact = digitsOfFloat(values[row], mask)
    if (exact) printNumber(out, exact.units, exact.scale, mask)
    else out.text(String(values[row]))
  }
}

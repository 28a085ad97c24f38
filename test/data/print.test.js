import assert from 'node:assert/strict'
import fc from 'fast-check'
import t from 'tap'
import { ByteWriter } from '../../dist/lib/data/byte-writer.js'
import { formatValue } from '../../dist/lib/data/convert.js'
import { printerOf } from '../../dist/lib/data/print.js'
import { repeated } from '../../dist/lib/data/vector.js'
import { narrow } from '../../dist/lib/data/whole.js'
import { property, textOf } from './property.js'

function written(write) {
  const out = new ByteWriter(1)
  write(out)
  return out.bytes.subarray(0, out.length)
}

const wholes = (min, max) => fc.bigInt({ min, max }).map(narrow)
const nearPower = fc.tuple(fc.nat(18), fc.bigInt(-1n, 1n)).map(([power, step]) => narrow(10n ** BigInt(power) + step))
const units = fc.oneof(nearPower, fc.integer(), wholes(-(2n ** 53n), 2n ** 53n), wholes(-(2n ** 63n), 2n ** 63n - 1n))
const moment = fc
  .tuple(fc.bigInt(-62_135_596_800_000_000n, 253_402_300_799_999_999n), fc.constantFrom(1n, 1000n, 1_000_000n))
  .map(([micros, step]) => narrow(micros - (micros % step)))

const anyFloat = fc
  .tuple(fc.noBias(fc.bigInt(-(2n ** 53n), 2n ** 53n)), fc.integer({ min: -75, max: 2 }))
  .map(([digits, power]) => Number(digits) * 2 ** power)
const shortFloat = fc
  .tuple(fc.integer(), fc.integer({ min: -20, max: 8 }))
  .map(([digits, power]) => Number(`${digits}e${power}`))
const besidePower = fc
  .tuple(fc.constantFrom(2, 10), fc.integer({ min: -18, max: 51 }), fc.integer({ min: -4, max: 4 }))
  .map(([base, power, step]) => base ** power * (1 + step * 2 ** -53))

for (const [type, value] of Object.entries({
  int: units,
  decimal: fc.record({ units, scale: fc.nat(30) }),
  float: fc.oneof(anyFloat, shortFloat, besidePower),
  date: fc.integer({ min: -719_162, max: 2_932_896 }),
  timestamp: moment,
})) {
  property(t, `printing a ${type} gives its text form`, [value], (value) => {
    const print = printerOf(repeated(type, value, 1))
    assert.equal(written((out) => print(out, 0)).toString(), formatValue(value, type))
  })
}

property(
  t,
  'text is written as UTF-8',
  [textOf([...'a\x7f\x80é\u07ff\u0800\ud7ff\ue000\uffff😀', '\ud800'], 30)],
  (text) =>
    assert.deepEqual(
      written((out) => out.text(text)),
      Buffer.from(text),
    ),
)

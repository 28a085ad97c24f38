import * as whole from '../../data/whole.js'
import { concat } from '../kernels/utf8.js'
import type { Operator } from '../syntax/tree.js'
import { concatenate } from './characters.js'
import * as exact from './exact.js'
import { addIntervals, checkedDay, difference, scaleInterval, shift } from './interval.js'
import { regexWith } from './regex.js'
import { exactly, type Signature, signature } from './signature.js'

function divisor<Value extends whole.Whole>(value: Value): Value {
  if (value === 0) throw exact.divisionByZero()
  return value
}

const finds = (flags: string) => signature(['text', regexWith(flags)], 'bool', (text, regex) => regex.test(text))

const dividing = (type: 'number' | 'decimal') =>
  signature([type, type], type, exact.divide, {
    toRound: (places) =>
      signature(
        [type, type],
        type,
        places < 0 || places > 12 ? exact.divide : (a, b) => exact.divideToRound(a, b, places),
      ),
  })

export const operators: Record<Operator, Signature[]> = {
  '+': [
    signature(['int', 'int'], 'int', (a, b) => exact.int64(whole.add(a, b))),
    ...exactly((type) => signature([type, type], type, exact.add)),
    signature(['float', 'float'], 'float', (a, b) => exact.finite(a + b, a, b)),
    signature(['date', 'int'], 'date', (date, days) => checkedDay(whole.add(date, days))),
    signature(['int', 'date'], 'date', (days, date) => checkedDay(whole.add(date, days))),
    signature(['timestamp', 'interval'], 'timestamp', shift),
    signature(['interval', 'timestamp'], 'timestamp', (span, timestamp) => shift(timestamp, span)),
    signature(['interval', 'interval'], 'interval', addIntervals),
  ],
  '-': [
    signature(['int', 'int'], 'int', (a, b) => exact.int64(whole.subtract(a, b))),
    ...exactly((type) => signature([type, type], type, exact.subtract)),
    signature(['float', 'float'], 'float', (a, b) => exact.finite(a - b, a, b)),
    signature(['date', 'date'], 'int', (a, b) => a - b),
    signature(['date', 'int'], 'date', (date, days) => checkedDay(whole.subtract(date, days))),
    signature(['timestamp', 'timestamp'], 'interval', difference),
    signature(['timestamp', 'interval'], 'timestamp', (timestamp, span) => shift(timestamp, scaleInterval(span, -1))),
    signature(['interval', 'interval'], 'interval', (a, b) => addIntervals(a, scaleInterval(b, -1))),
  ],
  '*': [
    signature(['int', 'int'], 'int', (a, b) => exact.int64(whole.multiply(a, b))),
    ...exactly((type) => signature([type, type], type, exact.multiply)),
    signature(['float', 'float'], 'float', (a, b) => exact.finite(a * b, a, b)),
    signature(['interval', 'float'], 'interval', scaleInterval),
    signature(['float', 'interval'], 'interval', (factor, span) => scaleInterval(span, factor)),
  ],
  '/': [
    ...exactly(dividing),
    signature(['float', 'float'], 'float', (a, b) => exact.finite(a / divisor(b), a, b)),
    signature(['interval', 'float'], 'interval', (span, by) => scaleInterval(span, 1 / divisor(by))),
  ],
  '%': [
    signature(['int', 'int'], 'int', (a, b) => whole.remainder(a, divisor(b))),
    ...exactly((type) => signature([type, type], type, exact.remainder)),
    signature(['float', 'float'], 'float', (a, b) => a % divisor(b)),
  ],
  DIV: [
    signature(['int', 'int'], 'int', (a, b) => exact.int64(whole.quotient(a, divisor(b)))),
    ...exactly((type) => signature([type, type], type, exact.quotient)),
    signature(['float', 'float'], 'float', (a, b) => exact.finite(Math.trunc(a / divisor(b)), a, b)),
  ],
  '^': [
    ...exactly((type) => signature([type, type], type, exact.power)),
    signature(['float', 'float'], 'float', exact.floatPower),
  ],
  '||': [signature(['printed', 'printed'], 'text', concatenate, { utf8: concat })],
  '~': [finds('')],
  '~*': [finds('i')],
}

export const signs: Record<'+' | '-', Signature[]> = {
  '+': (['int', 'number', 'decimal', 'float'] as const).map((type) => signature([type], type, (value) => value)),
  '-': [
    signature(['int'], 'int', (value) => exact.int64(exact.negate(value))),
    ...exactly((type) => signature([type], type, ({ units, scale }) => ({ units: exact.negate(units), scale }))),
    signature(['float'], 'float', (value) => -value),
    signature(['interval'], 'interval', (span) => scaleInterval(span, -1)),
  ],
}

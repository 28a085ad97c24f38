import { type Decimal, decimalOfParts, MAX_DIGITS } from './decimal.js'
import { Problem, quoted } from './problem.js'
import type { DecimalMark } from './types.js'

/** Groups of three, or the Indian groups of two before a last three, all parted by the same mark. */
const spelling = (point: string, groups: string) =>
  new RegExp(
    `^([-+−]?)(\\d*|[1-9]\\d{0,2}([${groups} \u00a0\u202f'’])(?:(?:\\d{3}\\3)*|(?:\\d{2}\\3)+)\\d{3})` +
      `(?:[${point}](\\d*))?(?:[eE]([-+]?\\d+))?$`,
  )

const spellings = { '.': spelling('.', ','), ',': spelling(',', '.') }

/** Reads `text` with one decimal mark. Gives nothing if it is no number that way. */
export function numberWith(mark: '.' | ',', text: string): Decimal | undefined {
  const match = text.length <= 3 * MAX_DIGITS && spellings[mark].exec(text.trim())
  if (!match) return undefined
  const [, sign, integer, group, fraction = '', exponent = ''] = match
  if (integer === '' && fraction === '') return undefined
  const digits = group ? integer.replaceAll(group, '') : integer
  return decimalOfParts(sign === '' || sign === '+' ? digits : `-${digits}`, fraction, Number(exponent))
}

/** Whether `text` is a number with one decimal mark or the other. */
export const isNumber = (text: string): boolean => Boolean(numberWith('.', text) ?? numberWith(',', text))

const LONGEST_AMOUNT = 40
const amount = /^[-+(]?\s*\p{Sc}?\s*-?[\d.,\s]*\d\s*(?:[%\p{Sc}]\)?|[-)])?$/u

/** Whether `text` is a number with a currency or percent sign, brackets, or a minus behind it. */
export const needsMask = (text: string): boolean =>
  text.length <= LONGEST_AMOUNT && amount.test(text) && /[%\p{Sc}]|^\(.*\)$|-$/u.test(text)

/** Whether two readings of one text agree, as they do when it has no mark at all. */
export const sameReading = (a: Decimal, b: Decimal): boolean => a.units === b.units && a.scale === b.scale

export function parseNumber(text: string, mark: DecimalMark): Decimal | Problem {
  const withPoint = numberWith('.', text)
  if (withPoint && (mark === '.' || (mark === 'plain' && !text.includes(',')))) return withPoint
  const withComma = numberWith(',', text)
  if (withComma && mark === ',') return withComma

  const reading = withPoint ?? withComma
  if (!reading) {
    const fix = needsMask(text.trim()) ? '; to read it as one, declare its column with a mask or a currency' : ''
    return new Problem('not_a_number', `${quoted(text)} is not a number${fix}`)
  }
  if (mark === 'either' && !(withPoint && withComma && !sameReading(withPoint, withComma))) return reading
  const why =
    withPoint && withComma
      ? 'is one number with a decimal point and another with a decimal comma'
      : 'does not use the decimal mark of the rest of its column'
  return new Problem('ambiguous_number', `${quoted(text)} ${why}; set decimal to "." or ","`)
}

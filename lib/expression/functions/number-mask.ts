// PostgreSQL's masks for numbers, such as `FM9,999.00`.

import { type Decimal, formatDecimal } from '../../data/decimal.js'
import { Problem, quoted } from '../../data/problem.js'
import { magnitude, rescale } from './exact.js'

export interface NumberMask {
  /** With `FM` before it, spaces and optional zeros are left out. */
  bare: boolean
  /** `9`, `0` and `,`. */
  integer: string
  /** `9` and `0`, if the mask has a point. */
  fraction?: string
}

export function parseNumberMask(source: string): NumberMask {
  const match = /^(FM)?([90][90,G]*)?(?:[.D]([90]+))?$/i.exec(source)
  if (!match || (match[2] ?? match[3]) === undefined) {
    throw new Problem('bad_argument', `${quoted(source)} is not a mask for numbers; write one such as 'FM9,990.00'`)
  }
  return { bare: match[1] !== undefined, integer: (match[2] ?? '').replace(/G/gi, ','), fraction: match[3] }
}

export function formatNumber(value: Decimal, { bare, integer, fraction }: NumberMask): string {
  const { units, scale } = rescale(value, fraction?.length ?? 0)
  const [wholeDigits, fractionDigits = ''] = formatDecimal({ units: magnitude(units), scale }).split('.')
  const places = integer.replaceAll(',', '')
  const sign = units < 0 ? '-' : bare ? '' : ' '
  // Digits are shown from the first 0 of the mask on, and a lone zero is left out before a point.
  const least = places.includes('0') ? places.length - places.indexOf('0') : 0
  const kept = bare ? Math.max(fractionDigits.replace(/0+$/, '').length, (fraction ?? '').lastIndexOf('0') + 1) : scale
  const digits = [...(wholeDigits === '0' && kept > 0 ? '' : wholeDigits).padStart(least, '0')]
  if (digits.length > places.length) return sign + `${integer}${fraction ? `.${fraction}` : ''}`.replace(/\d/g, '#')

  let shown = ''
  for (let at = integer.length - 1; digits.length > 0; at--) shown = (integer[at] === ',' ? ',' : digits.pop()) + shown
  const start = (sign + shown).padStart(bare ? 0 : integer.length + 1)
  return fraction ? `${start}.${fractionDigits.slice(0, kept)}` : start
}

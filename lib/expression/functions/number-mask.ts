// PostgreSQL's masks for numbers, such as `FM9,999.00`.

import type { Decimal } from '../../data/decimal.js'
import { Problem, quoted } from '../../data/problem.js'
import { magnitude, rescale } from './exact.js'

export interface NumberMask {
  /** With `FM` before it, spaces and optional zeros are left out. */
  bare: boolean
  /** `9`, `0` and `,`. */
  integer: string
  /** `9` and `0`. It is empty if the mask has no point. */
  fraction: string
  /** The most digits before the point, and the least: they are shown from the first 0 of the mask on. */
  most: number
  least: number
  /** The least digits after the point. */
  leastPlaces: number
}

export function parseNumberMask(source: string): NumberMask {
  const match = /^(FM)?([90][90,G]*)?(?:[.D]([90]+))?$/i.exec(source)
  if (!match || (match[2] ?? match[3]) === undefined) {
    throw new Problem('bad_argument', `${quoted(source)} is not a mask for numbers; write one such as 'FM9,990.00'`)
  }
  const [bare, integer, fraction] = [match[1] !== undefined, (match[2] ?? '').replace(/G/gi, ','), match[3] ?? '']
  const digits = integer.replaceAll(',', '')
  const leastPlaces = bare ? fraction.lastIndexOf('0') + 1 : fraction.length
  return { bare, integer, fraction, most: digits.length, least: digits.replace(/^9+/, '').length, leastPlaces }
}

export function formatNumber(value: Decimal, mask: NumberMask): string {
  const { bare, integer, fraction } = mask
  const { units, scale } = rescale(value, fraction.length)
  const all = String(magnitude(units)).padStart(scale + 1, '0')
  const point = all.length - scale
  let end = all.length
  while (end > point + mask.leastPlaces && all[end - 1] === '0') end--
  const sign = units < 0 ? '-' : bare ? '' : ' '
  // A lone zero is left out before a point.
  const digits = (all[0] === '0' && end > point ? '' : all.slice(0, point)).padStart(mask.least, '0')
  if (digits.length > mask.most) return sign + `${integer}${fraction && `.${fraction}`}`.replace(/\d/g, '#')

  let shown = ''
  for (let at = integer.length - 1, left = digits.length; left > 0; at--) {
    shown = (integer[at] === ',' ? ',' : digits[--left]) + shown
  }
  const start = (sign + shown).padStart(bare ? 0 : integer.length + 1)
  return fraction ? `${start}.${all.slice(point, end)}` : start
}

import { hasAt } from '../arrays.js'
import type { Cell } from '../cell.js'
import { type Decimal, decimalOf, floatPowers } from '../decimal.js'
import type { Numbers, Rows } from '../vector.js'
import type { Affixes, NumberMask } from './number-mask.js'
import { utf8 } from './pattern.js'

const SPACE = 0x20
const ZERO = 0x30
const NONE = -1
const LARGEST_EXACT_SCALE = 22

/** One way to dress a number's digits. */
interface Form {
  prefix: Uint8Array
  suffix: Uint8Array
  sign: number
  /** Spaces may stand between the digits and the text around them, unless that is a bare sign. */
  spaced: boolean
}

/** Look-alikes of the ASCII marks. */
const plainMarks = (text: string) => text.replace(/\s/g, ' ').replaceAll('’', "'").replaceAll('−', '-')

function formsOf({ positive, negative, optionalCurrency: currency }: NumberMask): Form[] {
  const signed: [Affixes, number][] = [
    [positive, 1],
    [negative, -1],
    [{ ...positive, prefix: `+${positive.prefix}` }, 1],
  ]
  const withCurrency = ({ prefix, suffix }: Affixes) => [
    [prefix + currency, suffix],
    [currency + prefix, suffix],
    [prefix, suffix + currency],
    [prefix, `${suffix} ${currency}`],
  ]
  return signed.flatMap(([affixes, sign]) =>
    [[affixes.prefix, affixes.suffix], ...(currency ? withCurrency(affixes) : [])].map((texts) => {
      const [prefix, suffix] = texts.map((text) => plainMarks(text).trim())
      return { prefix: utf8(prefix), suffix: utf8(suffix), sign, spaced: !/^[-+]?$/.test(prefix) || suffix !== '' }
    }),
  )
}

/** Reads numbers by a mask. Unlike Java it takes only a whole cell, and a group mark only between whole groups. */
export class NumberReader {
  /** The last number read. Its units may have lost digits, and its scale may be negative. */
  private units = 0.5
  private scale = 0
  private digitsStart = 0
  private digitsEnd = 0

  private readonly forms: Form[]
  private readonly decimal: number
  private readonly group: number
  private readonly groupSize: number
  private readonly shift: number
  /** Otherwise `0,123` is a fraction with the wrong mark. */
  private readonly padsGroups: boolean

  constructor(mask: NumberMask) {
    this.forms = formsOf(mask)
    this.decimal = mask.decimal.charCodeAt(0)
    this.group = mask.group ? plainMarks(mask.group).charCodeAt(0) : NONE
    this.groupSize = mask.groupSize || 3
    this.shift = mask.shift
    this.padsGroups = mask.minInteger > this.groupSize
  }

  /** Fills `into` from the cells whose digits a float holds, lists the others in `left`, and gives their count. */
  scan(cell: Cell, rows: Rows, into: Numbers, left: Rows): number {
    const { values, scales } = into
    const scaled = scales.length > 0
    const mostScale = into.type === 'int' ? 0 : LARGEST_EXACT_SCALE
    let leftCount = 0
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i]
      const fits = cell.seek(row) && this.read(cell.bytes, cell.start, cell.end)
      const { units, scale } = this
      if (!fits || scale >>> 0 > mostScale || Math.abs(units) > Number.MAX_SAFE_INTEGER) left[leftCount++] = row
      else if (scaled) {
        values[row] = units
        scales[row] = scale
      } else values[row] = units / floatPowers[scale]
    }
    return leftCount
  }

  /** Gives nothing if the text does not fit the mask. */
  parse(text: string): Decimal | undefined {
    const bytes = utf8(plainMarks(text))
    if (!this.read(bytes, 0, bytes.length)) return undefined
    const digits = bytes.subarray(this.digitsStart, this.digitsEnd).filter((byte) => (byte - ZERO) >>> 0 <= 9)
    return decimalOf(`${this.units < 0 ? '-' : ''}${Buffer.from(digits)}e${-this.scale}`)
  }

  private read(bytes: Uint8Array, from: number, to: number): boolean {
    let start = from
    let end = to
    while (start < end && bytes[start] === SPACE) start++
    while (start < end && bytes[end - 1] === SPACE) end--
    for (let i = 0; i < this.forms.length; i++) {
      const { prefix, suffix, sign, spaced } = this.forms[i]
      let first = start + prefix.length
      let last = end - suffix.length
      if (first >= last || !hasAt(bytes, start, prefix) || !hasAt(bytes, last, suffix)) continue
      while (spaced && first < last && bytes[first] === SPACE) first++
      while (spaced && first < last && bytes[last - 1] === SPACE) last--
      if (this.readDigits(bytes, first, last, sign)) return true
    }
    return false
  }

  private readDigits(bytes: Uint8Array, start: number, end: number, sign: number): boolean {
    const { decimal, group, groupSize } = this
    let units = 0
    let mark = NONE
    let lastGroup = NONE
    let at = start
    for (; at < end; at = (at + 1) | 0) {
      const byte = bytes[at]
      if ((byte - ZERO) >>> 0 <= 9) units = units * 10 + (byte - ZERO)
      else if (mark !== NONE) break
      else if (byte === decimal) mark = at
      else if (byte !== group) break
      else {
        const isFirst =
          lastGroup === NONE && at > start && at - start <= groupSize && (bytes[start] !== ZERO || this.padsGroups)
        if (!isFirst && (lastGroup === NONE || at - lastGroup !== groupSize + 1)) return false
        lastGroup = at
      }
    }
    if (at - start === (mark === NONE ? 0 : 1)) return false
    if (lastGroup !== NONE && (mark === NONE ? at : mark) - lastGroup !== groupSize + 1) return false
    const exponent = at < end ? exponentIn(bytes, at, end) : 0
    if (exponent === NO_EXPONENT) return false
    this.units = units * sign + 0
    this.scale = (mark === NONE ? 0 : at - mark - 1) + this.shift - exponent
    this.digitsStart = start
    this.digitsEnd = at
    return true
  }
}

const NO_EXPONENT = 1 << 20

function exponentIn(bytes: Uint8Array, start: number, end: number): number {
  const sign = bytes[start + 1] === 0x2d ? -1 : 1
  const first = sign < 0 || bytes[start + 1] === 0x2b ? start + 2 : start + 1
  if ((bytes[start] | 0x20) !== 0x65 || first >= end || end - first > 5) return NO_EXPONENT
  let exponent = 0
  for (let at = first; at < end; at++) {
    if ((bytes[at] - ZERO) >>> 0 > 9) return NO_EXPONENT
    exponent = exponent * 10 + (bytes[at] - ZERO)
  }
  return (sign * exponent) | 0
}

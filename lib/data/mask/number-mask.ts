// The masks of Java's DecimalFormat, such as `#,##0.00`.

import { MAX_DIGITS } from '../decimal.js'
import { charactersOf, type MaskCharacter, MaskError } from './pattern.js'

/** What stands in the file for a mask's `.`, `,` and `¤`. */
export interface NumberSymbols {
  decimal?: '.' | ','
  group?: string
  currency?: string
}

export interface Affixes {
  prefix: string
  suffix: string
}

export interface NumberMask {
  positive: Affixes
  negative: Affixes
  minInteger: number
  minFraction: number
  maxFraction: number
  /** Zeros at the end of a fraction stay. */
  keepsScale: boolean
  /** The digits in a group, or 0 if none are written. */
  groupSize: number
  /** The mark is written even with no digit after it. */
  alwaysMark: boolean
  /** The places by which the text is larger than the value: 2 for a percentage. */
  shift: number
  /** For scientific notation: the least digits of the exponent, and the most before the mark. */
  exponent?: { digits: number; maxInteger: number }
  decimal: '.' | ','
  /** Empty if digits are never grouped. */
  group: string
  /** A sign that may stand before or after a number that is read. */
  optionalCurrency: string
}

const shifts: Record<string, number> = { '%': 2, '‰': 3 }

const isDigitPart = ({ character, literal }: MaskCharacter) => !literal && '#0,.'.includes(character)

function affixOf(characters: MaskCharacter[], { currency }: NumberSymbols): string {
  const spell = (each: MaskCharacter) => {
    if (isDigitPart(each))
      throw new MaskError(`its digits must stand together; for the text, write '${each.character}'`)
    if (each.literal || each.character !== '¤') return each.character
    if (!currency) throw new MaskError('¤ stands for a currency sign; set currency')
    return currency
  }
  return characters.map(spell).join('').replace(`${currency}${currency}`, `${currency}`)
}

/** Parts one side of a `;` into its digits and the text around them. */
function subpattern(characters: MaskCharacter[], symbols: NumberSymbols) {
  const shape = characters.map(({ character, literal }) => (literal || character.length > 1 ? ' ' : character)).join('')
  const match = /[#0,.]+(?:E0+)?/.exec(shape)
  if (!match || !/[#0]/.test(match[0])) throw new MaskError('it has no # or 0; a number mask looks like #,##0.00')
  const prefix = affixOf(characters.slice(0, match.index), symbols)
  const suffix = affixOf(characters.slice(match.index + match[0].length), symbols)
  return { digits: match[0], affixes: { prefix, suffix }, shift: shifts[/[%‰]/.exec(shape)?.[0] ?? ''] ?? 0 }
}

function digitsOf(digits: string) {
  const match = /^([#,]*[0,]*)(?<!,)(?:\.(0*#*))?(?:E(0+))?$/.exec(digits)
  if (!match) {
    throw new MaskError(
      'write digits as in #,##0.0#, whatever marks the file has, and name those with decimal and group',
    )
  }
  const [, integer, fraction, exponent] = match
  const count = (pattern: RegExp, text = '') => text.match(pattern)?.length ?? 0
  // Java takes `#.##` for `0.##`, and `.##` for `.0#`.
  const impliesZero = fraction !== undefined && !(integer + fraction).includes('0')
  return {
    minInteger: impliesZero && integer ? 1 : count(/0/g, integer),
    minFraction: impliesZero && !integer ? 1 : count(/0/g, fraction),
    maxFraction: fraction?.length ?? 0,
    groupSize: integer.includes(',') ? integer.length - 1 - integer.lastIndexOf(',') : 0,
    alwaysMark: fraction !== undefined && (fraction === '' || integer === ''),
    exponent: exponent ? { digits: exponent.length, maxInteger: count(/[#0]/g, integer) } : undefined,
  }
}

/** With no mask, a number keeps its own digits, and has at least `precision` after its mark. */
export function numberMask(mask: string | undefined, symbols: NumberSymbols, precision = 0): NumberMask {
  const characters = charactersOf(mask ?? '0')
  const parting = characters.findIndex(({ character, literal }) => character === ';' && !literal)
  const [first, second] = parting < 0 ? [characters, []] : [characters.slice(0, parting), characters.slice(parting + 1)]
  const { digits, affixes: positive, shift } = subpattern(first, symbols)
  const given = second.length > 0 ? subpattern(second, symbols).affixes : positive
  const showsSign = given.prefix !== positive.prefix || given.suffix !== positive.suffix
  const shape = digitsOf(digits)

  const { decimal = symbols.group === '.' ? ',' : '.', currency = '' } = symbols
  const { group = shape.groupSize > 0 || mask === undefined ? (decimal === '.' ? ',' : '.') : '' } = symbols
  if (group === decimal) throw new MaskError(`decimal and group are both "${decimal}"`)
  return {
    positive,
    negative: showsSign ? given : { ...positive, prefix: `-${positive.prefix}` },
    ...shape,
    ...(mask === undefined && { minFraction: precision, maxFraction: MAX_DIGITS }),
    keepsScale: mask === undefined,
    shift,
    decimal,
    group,
    optionalCurrency: (positive.prefix + positive.suffix).includes(currency) ? '' : currency,
  }
}

import { type DatePart, dateMask } from '../mask/date-mask.js'
import { type NumberMask, type NumberSymbols, numberMask } from '../mask/number-mask.js'
import { type DateOrder, type DeclarableType, isMoment } from '../types.js'

export const trims = ['none', 'left', 'right', 'both'] as const

/** What `columns` or a layout says of one column. */
export interface Declared extends NumberSymbols {
  /** With none, the column stays as it comes. */
  type?: DeclarableType
  mask?: string
  dateOrder?: DateOrder
  /** The character that a fixed-width field starts at, or the number of a delimited one. */
  position?: number
  length?: number
  /** The least digits to write after the decimal mark, where there is no mask. */
  precision?: number
  trim?: (typeof trims)[number]
  nullValues?: readonly string[]
  /** Stands in for a null or an empty cell. Text is spelled as the cells are. */
  default?: string | number | boolean
  /** For a field of a layout: its place among the fields, which an object does not keep for names such as `2024`. */
  index?: number
  /** For a field of a layout: its file, and its line or cell. */
  where?: string
}

export type Declarations = Record<string, Declared>

export const inOrder = (declarations: Declarations): [string, Declared][] =>
  Object.entries(declarations).sort(([, a], [, b]) => (a.index ?? Number.MAX_VALUE) - (b.index ?? Number.MAX_VALUE))

export const isQuantity = (type: string | undefined) => ['int', 'decimal', 'number', 'float'].includes(type ?? '')

/** Whether it says all there is to know about its spelling, so that no sample is needed. */
export const isMasked = ({ type, mask, group, currency }: Declared): boolean =>
  mask !== undefined || (isQuantity(type) && (group !== undefined || Boolean(currency)))

/** `decimal` is the mark of the whole file, which the column's own marks outrank. */
export function maskOf(declared: Declared, decimal?: string): NumberMask | DatePart[] {
  if (isMoment(declared.type)) return dateMask(declared.mask as string)
  const ofFile = decimal === ',' && declared.group !== ',' ? ',' : undefined
  return numberMask(declared.mask, { ...declared, decimal: declared.decimal ?? ofFile }, declared.precision)
}

/** Positions count from 1, or from 0 where some field is at 0. */
export const firstPosition = (declarations: Declarations): number =>
  Object.values(declarations).some(({ position }) => position === 0) ? 0 : 1

import type { Totals } from './totals.js'

export const LF = 0x0a
export const CR = 0x0d
export const SPACE = 0x20
export const QUOTE = 0x22

/** What every thread needs to decode the chunks of one CSV input. */
export interface CsvLayout {
  names: string[]
  delimiter: number
  /** A space follows each delimiter, and is no part of the field. */
  padded: boolean
  /** More than the names where records end in a delimiter. The fields past the names must be empty. */
  mostFields: number
  nullValues: string[]
  totals?: Totals
  /** For input outside RFC 4180. `delimiter` is then the one that its records are written again with. */
  dialect?: Dialect
}

export interface Dialect {
  delimiter: string
  quote: string
  escape?: string
  comment?: string
}

export const inQuotes = (text: string): string => `"${text.includes('"') ? text.replaceAll('"', '""') : text}"`

/** The first CR or LF at or after `from`, or else the length. */
export function lineEndFrom(bytes: Uint8Array, from: number): number {
  let at = from
  while (at < bytes.length && bytes[at] !== LF && bytes[at] !== CR) at++
  return at
}

/** Where the line after one that ends at `end` starts. Gives nothing if bytes that have not come yet decide that. */
export function afterLineEnd(bytes: Uint8Array, end: number, last: boolean): number | undefined {
  if (end + 1 < bytes.length) return bytes[end] === CR && bytes[end + 1] === LF ? end + 2 : end + 1
  return last || bytes[end] === LF ? bytes.length : undefined
}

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
  nullValues: string[]
  /** For input outside RFC 4180. `delimiter` is then the one that its records are written again with. */
  dialect?: Dialect
}

export interface Dialect {
  delimiter: string
  quote: string
  escape?: string
  comment?: string
}

export const inQuotes = (text: string): string => `"${text.replaceAll('"', '""')}"`

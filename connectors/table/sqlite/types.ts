// SQLite lets any column hold any value, and goes by the words in a declared type to choose how it stores one.

import type { Stored } from '../../../lib/component/schema.js'
import type { DeclarableType } from '../../../lib/data/types.js'

/** A float keeps any decimal of this many digits. */
export const FLOAT_DIGITS = 15
/** A decimal has this many when only a sample of its values was seen. */
const UNKNOWN_DIGITS = 38

export type Affinity = 'integer' | 'text' | 'none' | 'real' | 'numeric'

export function affinityOf(declared: string): Affinity {
  if (/INT/i.test(declared)) return 'integer'
  if (/CHAR|CLOB|TEXT/i.test(declared)) return 'text'
  if (/BLOB|^$|^ANY$/i.test(declared)) return 'none'
  return /REAL|FLOA|DOUB/i.test(declared) ? 'real' : 'numeric'
}

const typesByWord: [RegExp, DeclarableType][] = [
  [/^(DECIMAL|NUMERIC|NUMBER|MONEY)/i, 'decimal'],
  [/^BOOL/i, 'bool'],
  [/^(DATETIME|TIMESTAMP)/i, 'timestamp'],
  [/^DATE$/i, 'date'],
  [/\b(TINY|SMALL|MEDIUM|BIG)?INT(EGER|\d+)?\b/i, 'int'],
  [/^JSON/i, 'json'],
  [/CHAR|CLOB|TEXT/i, 'text'],
  [/BLOB/i, 'bytes'],
  [/REAL|FLOA|DOUB/i, 'float'],
]

/** A column of any other type, or of none, is `json`: its values are whatever they are. */
export const typeOf = (declared: string): DeclarableType =>
  typesByWord.find(([word]) => word.test(declared))?.[1] ?? 'json'

export const holdsJson = (declared: string): boolean => /^JSON/i.test(declared)

/** The places that a decimal is shown with at least. SQLite itself pays them no heed. */
export const placesOf = (declared: string): number => Number(/,\s*(\d{1,2})\s*\)/.exec(declared)?.[1] ?? 0)

const declarations: Record<DeclarableType, string> = {
  text: 'TEXT',
  int: 'INTEGER',
  decimal: 'DECIMAL',
  float: 'REAL',
  bool: 'BOOLEAN',
  date: 'DATE',
  timestamp: 'TIMESTAMP',
  bytes: 'BLOB',
  json: 'JSON TEXT',
}

/** Decimals are numbers, so that SQL compares them as such, unless they are known to be too long for a float. */
export function declarationOf({ type, digits = UNKNOWN_DIGITS, scale = 0, long }: Stored): string {
  if (long) return 'DECIMAL TEXT'
  if (type !== 'decimal' || digits + scale >= UNKNOWN_DIGITS) return declarations[type]
  return digits + scale > FLOAT_DIGITS ? 'DECIMAL TEXT' : `DECIMAL(${FLOAT_DIGITS},${scale})`
}

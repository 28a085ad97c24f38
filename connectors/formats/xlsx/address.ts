export const MOST_ROWS = 1_048_576
export const MOST_COLUMNS = 16_384

/** Rows count from 1 and columns from 0. Both ends are inside. */
export interface Range {
  firstRow: number
  lastRow: number
  firstColumn: number
  lastColumn: number
}

export const wholeSheet: Range = {
  firstRow: 1,
  lastRow: Number.POSITIVE_INFINITY,
  firstColumn: 0,
  lastColumn: MOST_COLUMNS - 1,
}

export const lettersOf = (column: number): string =>
  (column < 26 ? '' : lettersOf(Math.floor(column / 26) - 1)) + String.fromCharCode(0x41 + (column % 26))

/** The column of an address such as `AB12`, or -1 if it starts with no letter. */
export function columnAt(address: string): number {
  let column = 0
  for (let at = 0; address.charCodeAt(at) >= 0x41; at++) column = 26 * column + (address.charCodeAt(at) & 0x1f)
  return column - 1
}

/** Reads `A5:F15`, and the open forms `A5:F`, `A:F`, `5:15` and `A5`. */
export function parseRange(text: string): Range | undefined {
  const parts = /^([a-z]{0,3})(\d*)(?::([a-z]{0,3})(\d*))?$/i.exec(text.replace(/[$\s]/g, ''))
  if (!parts) return undefined
  const [, left, top, right, bottom] = parts
  const range = {
    firstRow: top ? Number(top) : 1,
    lastRow: bottom ? Number(bottom) : wholeSheet.lastRow,
    firstColumn: left ? columnAt(left) : 0,
    lastColumn: right ? columnAt(right) : MOST_COLUMNS - 1,
  }
  const isComplete = right === undefined ? left && top : (left || top) && (right || bottom)
  const isInOrder = range.firstRow >= 1 && range.firstRow <= range.lastRow && range.firstColumn <= range.lastColumn
  return isComplete && isInOrder && range.lastColumn < MOST_COLUMNS ? range : undefined
}

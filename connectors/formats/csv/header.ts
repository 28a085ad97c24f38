import { Fault } from '../../../lib/component/errors.js'

/** The fields of one of an input's first records, as text. */
export type Cells = readonly string[]

export const filled = (cells: Cells): number => cells.filter((cell) => cell.trim() !== '').length

export const isBlank = (cells: Cells): boolean => cells.every((cell) => cell.trim() === '')

/** The commonest number of fields, and how many records have it. The earliest wins a tie. */
export function usualWidth(records: readonly Cells[]): { width: number; count: number } {
  const counts = new Map<number, number>()
  for (const cells of records) if (!isBlank(cells)) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1)
  const [width, count] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [0, 0]
  return { width, count }
}

/** The usual number of fields, if the last one is empty as a rule. */
export function trailingWidth(records: readonly Cells[]): number {
  const { width } = usualWidth(records)
  return records.some((cells) => cells.length === width && cells[width - 1].trim() !== '') ? 0 : width
}

/** Names for a header's columns: trimmed, none empty and none twice. A trailing delimiter makes no column. */
export function columnNames(header: Cells, below: readonly Cells[]): string[] {
  const isUsed = (column: number) => [header, ...below].some((cells) => cells[column]?.trim())
  const width = header.findLastIndex((_, column) => isUsed(column)) + 1
  const given = header.slice(0, width).map((cell, column) => cell.trim() || `column${column + 1}`)
  const [reserved, names] = [new Set(given), new Set<string>()]
  const nextCopy = new Map<string, number>()
  for (const name of given) {
    let copy = nextCopy.get(name) ?? 2
    while (names.has(name) && reserved.has(`${name}_${copy}`)) copy++
    const unique = names.has(name) ? `${name}_${copy++}` : name
    nextCopy.set(name, copy)
    reserved.add(unique)
    names.add(unique)
  }
  return [...names]
}

/** Names for an input with no header: the declared ones, unless they only give types to numbered columns. */
export function namesWithoutHeader(rows: readonly Cells[], declared: readonly string[]): string[] {
  const width = usualWidth(rows).width || rows[0].length
  const numbered = Array.from({ length: width }, (_, column) => `column${column + 1}`)
  if (declared.every((name) => numbered.includes(name.toLowerCase()))) return numbered
  const fits = (cells: Cells) => cells.length >= declared.length && isBlank(cells.slice(declared.length))
  if (rows.length < 2 || rows.some(fits)) return [...declared]
  throw new Fault(`its records have ${width} fields, and columns names ${declared.length}`, {
    hint: 'With no header, list every column in order, or call them column1, column2 and so on.',
    path: ['columns'],
  })
}

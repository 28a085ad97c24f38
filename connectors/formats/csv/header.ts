import { Fault } from '../../../lib/component/errors.js'
import { dateReadings } from '../../../lib/data/parse-date.js'
import { numberWith } from '../../../lib/data/parse-number.js'
import { quoted } from '../../../lib/data/problem.js'

/** The fields of one of an input's first records, as text. */
export type Cells = readonly string[]

const filled = (cells: Cells) => cells.filter((cell) => cell.trim() !== '').length

export const isBlank = (cells: Cells): boolean => filled(cells) === 0

const isValue = (cell: string) => Boolean(numberWith('.', cell) ?? numberWith(',', cell) ?? dateReadings(cell))

/** The commonest number of fields, and how many records have it. The earliest wins a tie. */
export function usualWidth(records: readonly Cells[]): { width: number; count: number } {
  const counts = new Map<number, number>()
  for (const cells of records) if (!isBlank(cells)) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1)
  const [width, count] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [0, 0]
  return { width, count }
}

/**
 * The index of the header, if it plainly stands below a title: the lines above are nearly empty, it has only names,
 * and a blank line sets it apart or values follow it.
 */
export function headerBelowTitle(records: readonly Cells[]): number | undefined {
  const first = records.findIndex((cells) => !isBlank(cells))
  const { width } = usualWidth(records.filter((cells) => filled(cells) > 1))
  const index = records.findIndex((cells) => cells.length === width && filled(cells) > Math.max(1, width / 2))
  if (index <= first || records[index].some(isValue)) return undefined
  const above = Math.max(...records.slice(0, index).map(filled))
  const setApart = isBlank(records[index - 1]) && above <= 2 && above < filled(records[index])
  const valuesFollow = above === 1 && records.slice(index + 1, index + 3).some((cells) => cells.some(isValue))
  return setApart || valuesFollow ? index : undefined
}

/** The index of the header among an input's first records, or -1 if they are all blank. */
export function findHeader(records: readonly Cells[], mayHaveTitle: boolean): number {
  const first = records.findIndex((cells) => !isBlank(cells))
  if (first < 0 || !mayHaveTitle) return first
  const belowTitle = headerBelowTitle(records)
  if (belowTitle !== undefined) return belowTitle
  const rest = records.slice(first + 1)
  const { width, count } = usualWidth(rest)
  const fitsNone =
    records[first].length === 1 ? !rest.some((cells) => cells.length === 1 && !isBlank(cells)) : width > 2
  if (filled(records[first]) === 1 && width > 1 && count > 1 && fitsNone) {
    throw new Fault(
      `the first line, ${quoted(records[first].join(' ').trim())}, does not name the ${width} columns below it`,
      {
        hint: 'If it is a title, set skip (--skip) to the number of lines above the header. If not, check delimiter.',
      },
    )
  }
  return first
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

/** Names for an input with no header: the declared ones, if they cover it. */
export function namesWithoutHeader(first: Cells, declared: readonly string[]): string[] {
  const numbered = first.map((_, column) => `column${column + 1}`)
  return declared.every((name) => numbered.includes(name)) ? numbered : [...declared]
}

/** Lines whose cells stand in columns. Those listed in `rightAligned` are padded on the left. */
export function table(rows: readonly (readonly string[])[], rightAligned: readonly number[] = []): string {
  const widthOf = (column: number) => Math.max(...rows.map((cells) => cells[column].length))
  const widths = rows[0]?.map((_, column) => widthOf(column))
  const pad = (cell: string, column: number) =>
    rightAligned.includes(column) ? cell.padStart(widths[column]) : cell.padEnd(widths[column])
  return rows.map((cells) => cells.map(pad).join('  ').trimEnd()).join('\n')
}

/** Rounded, with commas between its thousands. `toLocaleString` would take time to load its locale. */
export const grouped = (value: number): string => String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',')

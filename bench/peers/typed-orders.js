// What the peers for Parquet and workbooks share.
import { inferSchema, initParser } from 'udsv'

export const isWanted = ({ total, region, order_dt, start_dt, end_dt }) =>
  total >= 250 && (region === 'EU' || region === 'UK') && order_dt >= start_dt && order_dt <= end_dt

const fieldOf = (cell) => (typeof cell === 'string' && /[",]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)

export const csvLine = (cells) => `${cells.map(fieldOf).join(',')}\n`

/** The rows of a CSV stream as arrays of text, about `size` at a time. */
export async function* orderBlocks(stream, size) {
  let [parser, names] = []
  const rows = []
  for await (const chunk of stream) {
    if (!parser) {
      const schema = inferSchema(chunk)
      names = schema.cols.map(({ name }) => name)
      parser = initParser(schema)
    }
    parser.chunk(chunk, parser.stringArrs, (row) => void rows.push(row))
    if (rows.length >= size) yield { names, rows: rows.splice(0) }
  }
  parser.end()
  if (rows.length > 0) yield { names, rows }
}

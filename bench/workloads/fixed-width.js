import { duckdb, job, script } from '../harness/contenders.js'
import { cached, orderColumns, orderMaker, where, writeLines } from '../harness/inputs.js'

const lengths = [9, 7, 16, 6, 9, 10, 10, 10, 8, 5, 22]
const fields = orderColumns.map((name, column) => ({
  name,
  length: lengths[column],
  position: 1 + lengths.slice(0, column).reduce((sum, length) => sum + length, 0),
}))

function ordersText(rows) {
  const order = orderMaker()
  const pad = (cell, column) => cell[/^[\d.]+$/.test(cell) ? 'padStart' : 'padEnd'](lengths[column])
  return cached(`orders-${rows}.txt`, (path) => writeLines(path, '', rows, (id) => `${order(id).map(pad).join('')}\n`))
}

/** DuckDB has no reader for fixed width. It takes each line as one value, and cuts the other fields after the filter. */
function query(input) {
  const cut = ({ name, position, length }) => `NULLIF(trim(substr(line, ${position}, ${length})), '') AS ${name}`
  const lines = `read_csv('${input}', columns = { line: 'VARCHAR' }, delim = '|', quote = '', header = false, auto_detect = false)`
  const orders = `SELECT ${fields.map(cut)} FROM ${lines}`
  return `COPY (FROM (${orders}) WHERE ${where.replace('total', 'total::DOUBLE')}) TO 'out.csv'`
}

export default async function* ({ rows }) {
  const from = await ordersText(rows)
  const columns = Object.fromEntries(fields.map(({ name, ...place }) => [name, place]))
  yield {
    name: 'Fixed width, filtered to CSV',
    outputs: ['out.csv'],
    contenders: {
      Millrace: job({ from, format: 'fixed', columns }, { filter: where }, { to: 'out.csv' }),
      DuckDB: duckdb(query(from)),
      'A loop that slices lines': script('peers/slice-lines.js', from, JSON.stringify(fields)),
    },
  }
}

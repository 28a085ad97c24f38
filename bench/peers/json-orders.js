// The orders as JSON Lines, and their types as each contender declares them.
import { cached, orderColumns, orderMaker, writeLines } from '../harness/inputs.js'

export const orderTypes = {
  order_id: 'int',
  customer_id: 'int',
  customer_name: 'text',
  region: 'text',
  status: 'text',
  order_dt: 'date',
  start_dt: 'date',
  end_dt: 'date',
  total: 'decimal',
  discount: 'decimal',
  note: 'text',
}

const sqlTypes = { text: 'VARCHAR', int: 'BIGINT', date: 'DATE', decimal: 'DECIMAL(18, 2)' }

export const sqlColumns = `{${orderColumns.map((name) => `${name}: '${sqlTypes[orderTypes[name]]}'`)}}`

/** An order is about 220 bytes. */
export function ordersJsonl(rows) {
  const order = orderMaker()
  const field = (cell, column) => {
    const name = orderColumns[column]
    const isNumber = ['int', 'decimal'].includes(orderTypes[name])
    return `"${name}":${isNumber ? cell : JSON.stringify(cell || null)}`
  }
  return cached(`orders-${rows}.jsonl`, (path) => writeLines(path, '', rows, (id) => `{${order(id).map(field)}}\n`))
}

import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { stringify } from 'yaml'
import { job } from '../harness/contenders.js'
import { cached, orderColumns, orderMaker, ordersCsv, where, writeLines } from '../harness/inputs.js'

const dates = ['order_dt', 'start_dt', 'end_dt']

/** The same orders as `ordersCsv`, with the cells of some columns spelled another way. */
function respelled(name, rows, delimiter, spellings) {
  const order = orderMaker()
  const spell = (cell, column) => spellings[orderColumns[column]]?.(cell) ?? cell
  const quote = (cell) => (cell.includes(delimiter) || cell.includes('"') ? `"${cell.replaceAll('"', '""')}"` : cell)
  const lineOf = (cells) => `${cells.map(quote).join(delimiter)}\n`
  return cached(`orders-${rows}-${name}.csv`, (path) =>
    writeLines(path, lineOf(orderColumns), rows, (id) => lineOf(order(id).map(spell))),
  )
}

/** The outputs are spelled differently, so they agree if they hold the same orders. */
const digest = (path) =>
  createHash('sha256')
    .update(readFileSync(path, 'latin1').replace(/[,;].*/g, ''))
    .digest('hex')

const filtering = (source, sink) => job(source, { filter: where }, { to: 'out.csv', ...sink })

function withLayout(contender, fields) {
  return { ...contender, files: { ...contender.files, 'layout.yaml': stringify({ fields }) } }
}

export default async function* ({ rows, isWanted }) {
  const clean = await ordersCsv(rows)
  const race = (name, Millrace, others) => ({
    name,
    outputs: ['out.csv'],
    digest,
    contenders: { Millrace, 'Millrace, the clean file': filtering({ from: clean }), ...others },
  })

  const withComma = (cell) => cell.replace('.', ',')
  const commas = 'CSV filter, semicolons and decimal commas'
  if (isWanted(commas)) {
    yield race(
      commas,
      filtering({ from: await respelled('commas', rows, ';', { total: withComma, discount: withComma }) }),
    )
  }

  const masks = 'CSV filter, a layout with four masks'
  if (!isWanted(masks)) return
  const dayFirst = (cell) => cell.split('-').reverse().join('/')
  const spellings = { ...Object.fromEntries(dates.map((name) => [name, dayFirst])), total: withComma }
  const fields = [
    ...dates.map((name) => ({ name, type: 'Date', mask: 'dd/MM/yyyy' })),
    { name: 'total', type: 'BigNumber', mask: '#,##0.00', decimal: ',', group: '.' },
  ]
  const from = await respelled('masks', rows, ';', spellings)
  const columns = Object.fromEntries(fields.map(({ name, type }) => [name, type]))
  yield race(masks, withLayout(filtering({ from, layout: 'layout.yaml' }), fields), {
    'Millrace, the clean file, with the same types': filtering({ from: clean, columns }),
  })
}

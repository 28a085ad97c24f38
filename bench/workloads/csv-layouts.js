import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { stringify } from 'yaml'
import { job } from '../harness/contenders.js'
import { cached, orderColumns, orderMaker, ordersCsv, where, writeLines } from '../harness/inputs.js'

const dates = ['order_dt', 'start_dt', 'end_dt']

/** The same orders as `ordersCsv`, saved another way. */
function respelled(name, rows, { delimiter, spellings = {}, lineEnd = '\n' }) {
  const order = orderMaker()
  const spell = (cell, column) => spellings[orderColumns[column]]?.(cell) ?? cell
  const quote = (cell) => (cell.includes(delimiter[0]) || cell.includes('"') ? `"${cell.replaceAll('"', '""')}"` : cell)
  const lineOf = (cells) => `${cells.map(quote).join(delimiter)}${lineEnd}`
  return cached(`orders-${rows}-${name}.csv`, (path) =>
    writeLines(path, lineOf(orderColumns), rows, (id) => lineOf(order(id).map(spell))),
  )
}

/** The outputs are spelled differently, so they agree if they hold the same orders. */
const digest = (path) =>
  createHash('sha256')
    .update(readFileSync(path, 'latin1').replace(/[,;].*/g, ''))
    .digest('hex')

const filtering = (source) => job(source, { filter: where }, { to: 'out.csv' })

function withLayout(contender, fields) {
  return { ...contender, files: { ...contender.files, 'layout.yaml': stringify({ fields }) } }
}

const withComma = (cell) => cell.replace('.', ',')
const dayFirst = (cell) => cell.split('-').reverse().join('/')
const dayFirstDates = Object.fromEntries(dates.map((name) => [name, dayFirst]))

const shapes = {
  'semicolons and decimal commas': { delimiter: ';', spellings: { total: withComma, discount: withComma } },
  'day-first dates and padded numbers': {
    delimiter: ',',
    spellings: { ...dayFirstDates, total: (cell) => cell.padStart(8) },
  },
  'a space after each comma': { delimiter: ', ' },
  'a comma after the last field': { delimiter: ',', lineEnd: ',\n' },
  'CR line ends': { delimiter: ',', lineEnd: '\r' },
}

const masked = { delimiter: ';', spellings: { ...dayFirstDates, total: withComma } }
const fields = [
  ...dates.map((name) => ({ name, type: 'Date', mask: 'dd/MM/yyyy' })),
  { name: 'total', type: 'BigNumber', mask: '#,##0.00', decimal: ',', group: '.' },
]

export default async function* ({ rows, isWanted }) {
  const clean = await ordersCsv(rows)
  const race = (name, Millrace, others) => ({
    name,
    outputs: ['out.csv'],
    digest,
    contenders: { Millrace, 'Millrace, the clean file': filtering({ from: clean }), ...others },
  })

  for (const [words, shape] of Object.entries(shapes)) {
    const name = `CSV filter, ${words}`
    if (isWanted(name)) yield race(name, filtering({ from: await respelled(words.replaceAll(' ', '-'), rows, shape) }))
  }

  const name = 'CSV filter, a layout with four masks'
  if (!isWanted(name)) return
  const from = await respelled('masks', rows, masked)
  const columns = Object.fromEntries(fields.map(({ name, type }) => [name, type]))
  yield race(name, withLayout(filtering({ from, layout: 'layout.yaml' }), fields), {
    'Millrace, the clean file, with the same types': filtering({ from: clean, columns }),
  })
}

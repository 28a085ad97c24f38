import { createHash } from 'node:crypto'
import { createWriteStream } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import avsc from 'avsc'
import { millrace, script } from '../harness/contenders.js'
import { cached, orderColumns, orderMaker, where } from '../harness/inputs.js'

const day = { type: 'int', logicalType: 'date' }
const cents = { type: 'bytes', logicalType: 'decimal', precision: 9, scale: 2 }

const dayOf = (text) => Date.parse(text) / 86_400_000

function centsOf(text) {
  const bytes = Buffer.alloc(3)
  bytes.writeIntBE(Math.round(100 * text), 0, 3)
  return bytes
}

/** Each column's Avro type, and its value from an order's text. The others are strings. */
const typedColumns = (money) => ({
  order_id: ['long', Number],
  customer_id: ['long', Number],
  order_dt: [day, dayOf],
  start_dt: [day, dayOf],
  end_dt: [day, dayOf],
  total: money,
  discount: money,
  note: [['null', 'string'], (text) => text || null],
})

const moneys = { double: ['double', Number], decimal: [cents, centsOf] }

/** Orders as avsc writes them, in its default blocks of 64 KiB. */
function ordersAvro(rows, codec, money) {
  const columns = orderColumns.map((name) => [name, ...(typedColumns(moneys[money])[name] ?? ['string', String])])
  const schema = { type: 'record', name: 'Order', fields: columns.map(([name, type]) => ({ name, type })) }
  const order = orderMaker()
  function* orders() {
    for (let id = 1; id <= rows; id++) {
      const cells = order(id)
      yield Object.fromEntries(columns.map(([name, , valueIn], i) => [name, valueIn(cells[i])]))
    }
  }
  return cached(`orders-${rows}-${money}-${codec}.avro`, (path) =>
    pipeline(orders, new avsc.streams.BlockEncoder(schema, { codec }), createWriteStream(path)),
  )
}

async function digest(path) {
  const hash = createHash('sha256')
  let rows = 0
  for await (const order of avsc.createFileDecoder(path)) {
    hash.update(order.toBuffer())
    rows++
  }
  return `${rows} rows, ${hash.digest('hex').slice(0, 12)}`
}

export default async function* ({ rows }) {
  for (const [codec, money] of [
    ['null', 'double'],
    ['deflate', 'double'],
    ['null', 'decimal'],
  ]) {
    const input = await ordersAvro(rows, codec, money)
    yield {
      name: `Avro filter, file to file: ${codec} codec, ${money} totals`,
      outputs: ['out.avro'],
      digest,
      contenders: {
        Millrace: millrace('filter', where, input, '-o', 'out.avro'),
        "avsc's streams": script('peers/avsc-filter.js', input),
      },
    }
  }
}

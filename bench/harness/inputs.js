import { createWriteStream, existsSync, mkdirSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { fileURLToPath } from 'node:url'

export const dataFolder = fileURLToPath(new URL('../../.cache/bench', import.meta.url))

/** Gives the path of an input, which `make(path)` writes the first time. */
export async function cached(name, make) {
  const [path, partial] = [name, `partial-${name}`].map((each) => join(dataFolder, each))
  if (!existsSync(path)) {
    mkdirSync(dataFolder, { recursive: true })
    await make(partial)
    renameSync(partial, path)
  }
  return path
}

/** A seeded source of whole numbers below a limit. */
export function dice(seed) {
  let state = seed
  const below = (limit) => {
    state ^= state << 13
    state ^= state >>> 17
    state ^= state << 5
    return (state >>> 0) % limit
  }
  return { below, pick: (list) => list[below(list.length)] }
}

/** Writes a first line, and then `line(id)` for each id from 1. */
export function writeLines(path, first, count, line) {
  function* blocks() {
    yield first
    for (let id = 1; id <= count; ) {
      let block = ''
      while (id <= count && block.length < 1 << 20) block += line(id++)
      yield block
    }
  }
  return pipeline(blocks(), createWriteStream(path))
}

export const orderColumns =
  'order_id customer_id customer_name region status order_dt start_dt end_dt total discount note'.split(' ')

/** The reference condition, which about a fifth of the orders meet. */
export const where = "total >= 250 AND region IN ('EU','UK') AND order_dt BETWEEN start_dt AND end_dt"

const customers = [
  'Ada Lund',
  'Omar Haddad',
  'Zoë Brück',
  'Nia Cole',
  'Inês Simão',
  'Bo Yang',
  'Marta Zielinska',
  '',
  'Ian Moss',
  'Eva Kiss',
]
const notes = [
  '',
  '',
  '',
  'express delivery',
  'gift box',
  'ring before delivery',
  'leave with a porter',
  'second order',
  'glass, keep upright',
  'marked "urgent" twice',
]
const days = Array.from({ length: 1000 }, (_, day) => new Date(Date.UTC(2024, 0, 1 + day)).toISOString().slice(0, 10))

/** Gives a function from an id to an order's cells, as text. An order is about 90 bytes of CSV. */
export function orderMaker(seed = 2024) {
  const { below, pick } = dice(seed)
  return (id) => {
    const start = 40 + below(700)
    return [
      `${id}`,
      `${1 + below(110_000)}`,
      pick(customers),
      pick(['EU', 'UK', 'US', 'APAC', 'LATAM']),
      pick(['NEW', 'PAID', 'SHIPPED', 'RETURNED']),
      days[start - 40 + below(300)],
      days[start],
      days[start + 210],
      (below(100_000) / 100).toFixed(2),
      pick(['0', '0.05', '0.1', '0.15']),
      pick(notes),
    ]
  }
}

const inQuotes = (cell) => `"${cell.replaceAll('"', '""')}"`

/** `quoted` puts every cell in quotes, and `extra` adds that many columns of small numbers. */
export function ordersCsv(rows, { quoted = false, crlf = false, extra = 0 } = {}) {
  const name = ['orders', rows, quoted && 'quoted', crlf && 'crlf', extra && `plus${extra}`].filter(Boolean).join('-')
  const lineOf = (cells) =>
    cells.map((cell) => (quoted || /[",]/.test(cell) ? inQuotes(cell) : cell)).join(',') + (crlf ? '\r\n' : '\n')
  const more = (cell) => Array.from({ length: extra }, (_, column) => cell(column))
  const [order, { below }] = [orderMaker(), dice(7)]
  return cached(`${name}.csv`, (path) =>
    writeLines(path, lineOf([...orderColumns, ...more((column) => `m${column}`)]), rows, (id) =>
      lineOf([...order(id), ...more(() => `${below(10_000)}`)]),
    ),
  )
}

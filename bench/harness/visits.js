// Inputs that are unlike the orders, on which most of the tuning was done.
import { createReadStream, createWriteStream, mkdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { createGzip } from 'node:zlib'
import { cached, dice, writeLines } from './inputs.js'

const names = [
  ['Анна', 'José', 'Łukasz', 'Mei', 'Søren', 'Amira', 'John', 'Mary', 'Kofi', 'Priya', 'Zoë', 'Tom'],
  ['Иванова', 'García', 'Nowak', '田中', 'Müller', 'Smith', "O'Neil", 'Mensah', 'Nguyễn', 'Brown', 'Lee'],
]
const cities = ['東京', 'São Paulo', 'Kraków', 'Washington, D.C.', 'London', 'Αθήνα', 'Lagos', 'Zürich', 'Lima']
const words = 'alpha bravo cart checkout help item login news offer search shoes über 價格'.split(' ')

const visitColumns = 'visit name email city url seen_at signed_up latitude seconds price referrer'.split(' ')

/** Gives a function from an id to a visit's cells. Unlike orders, they have many scripts, long numbers and few repeats. */
function visitMaker() {
  const { below, pick } = dice(77)
  const hex = () =>
    below(2 ** 32)
      .toString(16)
      .padStart(8, '0')
  return (id) => [
    `${hex()}-${hex()}`,
    `${pick(names[0])} ${pick(names[1])}${below(3) ? '' : `-${pick(names[1])}`}`,
    `${pick(words)}.${below(100_000)}@example${below(500)}.org`,
    pick(cities),
    `https://shop.example.org/${pick(words)}/${below(1_000_000)}?q=${pick(words)}`,
    new Date(Date.UTC(2025, 0, 1) + id * 9000 + below(9000)).toISOString(),
    [1 + below(28), 1 + below(12), 1995 + below(30)].map((part) => `${part}`.padStart(2, '0')).join('/'),
    `${(below(2 ** 30) / 2 ** 30) * 180 - 90}`,
    `${1 + below(5000)}`,
    (below(1_000_000) / 100).toFixed(2),
    below(4) ? '' : pick(words),
  ]
}

const lineOf = (cells) => `${cells.map((cell) => (cell.includes(',') ? `"${cell}"` : cell))}\n`

export function visitsCsv(rows) {
  const visit = visitMaker()
  return cached(`visits-${rows}.csv`, (path) => writeLines(path, lineOf(visitColumns), rows, (id) => lineOf(visit(id))))
}

/** A folder of files with fifty visits each. */
export function visitFiles(count) {
  const visit = visitMaker()
  return cached(`visit-files-${count}`, async (folder) => {
    mkdirSync(folder, { recursive: true })
    for (let file = 0; file < count; file++) {
      const path = join(folder, `${`${file}`.padStart(6, '0')}.csv`)
      await writeLines(path, lineOf(visitColumns), 50, (id) => lineOf(visit(50 * file + id)))
    }
  })
}

export function nestedJsonl(rows) {
  const visit = visitMaker()
  const recordOf = ([id, name, email, city, url, , , latitude, seconds, price]) => ({
    id,
    who: { name, email, place: { city, latitude: +latitude } },
    items: [{ url, price: +price }],
    seconds: +seconds,
  })
  return cached(`nested-${rows}.jsonl`, (path) =>
    writeLines(path, '', rows, (id) => `${JSON.stringify(recordOf(visit(id)))}\n`),
  )
}

export const gzipped = (plain) =>
  cached(`${basename(plain)}.gz`, (path) => pipeline(createReadStream(plain), createGzip(), createWriteStream(path)))

const sparseColumns = Array.from({ length: 40 }, (_, column) => `c${column}`)

/** Gives a function that makes forty cells, of which nine in ten are missing. */
function sparseMaker() {
  const { below, pick } = dice(5)
  return () => sparseColumns.map((_, column) => (below(10) ? undefined : column % 2 ? pick(words) : below(1000)))
}

export function sparseCsv(rows) {
  const cells = sparseMaker()
  const line = (id) => `${id},${cells()}\n`
  return cached(`sparse-cells-${rows}.csv`, (path) => writeLines(path, `id,${sparseColumns}\n`, rows, line))
}

export function sparseJsonl(rows) {
  const cells = sparseMaker()
  const line = (id) =>
    `${JSON.stringify({ id, ...Object.fromEntries(cells().map((cell, at) => [sparseColumns[at], cell])) })}\n`
  return cached(`sparse-keys-${rows}.jsonl`, (path) => writeLines(path, '', rows, line))
}

export function narrowCsv(rows) {
  const { below } = dice(3)
  return cached(`narrow-${rows}.csv`, (path) => writeLines(path, 'x,y\n', rows, () => `${below(1000)},${below(100)}\n`))
}

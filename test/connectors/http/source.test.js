import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { flow } from 'millrace'
import t from 'tap'
import { ListSplitter } from '../../../dist/connectors/http/list-splitter.js'
import { property, textOf } from '../../data/property.js'
import { failureOf, never, numbered, numberedCsv, numbersOf, settled } from '../../support/flows.js'
import { serve } from '../../support/http.js'
import { root, workspace } from '../../support/workspace.js'

const all = numbered(25)
const rowsAt = (url, options) => flow().from(url, options).toArray()
const faultAt = async (url, options) => (await failureOf(rowsAt(url, options))).message
const end = (response, status, headers, body) => void response.writeHead(status, headers).end(body)
const cutAfter = (response, text) => void response.write(text, () => response.destroy())

const awkward = textOf(['"', '\\', ',', ':', '[', ']', '{', '}', '\n', 'é', 'rows', 'data'])
const json = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, awkward, fc.integer(), fc.constant(null), fc.array(tie('value')), tie('object')),
  object: fc.dictionary(awkward, tie('value'), { maxKeys: 3, noNullPrototype: true }),
}))

property(
  t,
  'the list is found as JSON.parse finds it, however the reply is cut',
  [fc.array(json.value), json.value, json.value, fc.integer({ min: 1, max: 40 }), fc.constantFrom(0, 2)],
  (rows, before, after, step, indent) => {
    const around = (list) => ({ rows: before, x: [{ data: { rows: [1] } }], data: { a: before, rows: list, b: after } })
    const bytes = Buffer.from(JSON.stringify(around(rows), null, indent))
    const splitter = new ListSplitter('data.rows')
    const pieces = []
    for (let at = 0; at < bytes.length; at += step) pieces.push(splitter.linesIn(bytes.subarray(at, at + step)))
    const lines = Buffer.concat(pieces).toString().split('\n').slice(0, -1)
    const found = { rows: lines.map((line) => JSON.parse(line)), count: splitter.count, envelope: splitter.end() }
    if (JSON.stringify(found) !== JSON.stringify({ rows, count: rows.length, envelope: around([]) })) throw found
  },
  300,
)

t.test('the manual reads a LabKey query, from a server with a smaller page than was asked', async (t) => {
  const { url, requests } = await serve(t, ({ query }) => {
    const rows = all.slice(Number(query['query.offset'])).slice(0, 10)
    return { metaData: { root: 'rows', fields: [{ name: 'n' }] }, rows, rowCount: all.length }
  })
  const [, job] = /title=samples.yaml\n(.*?)```/s.exec(readFileSync(join(root, 'docs/http.md'), 'utf8'))
  const space = workspace(t, { 'job.yaml': job })
  const env = { LABKEY_URL: `${url}/labkey/`, LABKEY_KEY: 'hunter2\n' }
  t.match(await space.millrace(['run', 'job.yaml'], { env }), { status: 0 })
  t.equal(space.read('samples.csv'), numberedCsv(25))
  t.equal(requests.length, 3)
  t.match(requests[2], {
    path: '/labkey/Study/query-selectRows.api',
    query: { 'query.queryName': 'Samples', 'query.offset': '20', 'query.maxRows': '1000' },
    headers: { apikey: 'hunter2' },
  })
})

t.test('every kind of paging gives every row once', async (t) => {
  const { url } = await serve(t, ({ query, path }, response) => {
    const from = query.page ? (query.page - 1) * 10 : Number(query.from ?? 0)
    const items = all.slice(from, from + 10)
    const next = from + 10 < all.length ? `${path}?from=${from + 10}` : null
    if (path === '/list') {
      if (next) response.setHeader('link', `</a,b>; title="rel=next, <x>"; rel=prev, <${next}>; rel="last next"`)
      return items
    }
    return { data: { items }, meta: { cursor: next && from + 10 }, '@odata.nextLink': next ?? undefined }
  })
  const rows = 'data.items'
  const kinds = [{ offset: 'from' }, { number: 'page' }, { cursor: 'from', next: 'meta.cursor' }]
  for (const page of [...kinds, { link: '@odata.nextLink' }]) t.strictSame(await rowsAt(url, { rows, page }), all)
  t.strictSame(await rowsAt(`${url}/list`, { page: { link: true } }), all)
  t.strictSame(await rowsAt(`${url}/list`, { page: false }), all.slice(0, 10))

  t.match(await faultAt(`${url}/list`), /more pages follow/)
  t.match(await faultAt(url, { rows, page: { offset: 'skip' } }), /two pages in a row are the same/)
  t.match(await faultAt(url, { rows, page: { link: '@odata.nextlink' } }), /Did you mean @odata.nextLink\?/)
  t.match(await faultAt(url, { rows: 'data.item' }), /no list at data.item.*Did you mean data.items\?/s)
})

t.test('pages that do not add up to their total fail the run', async (t) => {
  const { url } = await serve(t, ({ path, query }) => {
    const from = Number(query.from)
    return { rows: all.slice(from, from + 10), total: path === '/short' ? 26 : 25 - from / 10 }
  })
  const options = { rows: 'rows', page: { offset: 'from', total: 'total' } }
  t.match(await faultAt(`${url}/short`, options), /25 rows, but total says 26/)
  t.match(await faultAt(`${url}/shrinking`, options), /total went from 25 to 24/)
})

t.test('a reply that shows that more pages follow is not taken for the whole', async (t) => {
  const signs = [{ '@odata.nextLink': '/2' }, { meta: { has_more: true } }, { nextPageToken: 'b' }, { rowCount: 26 }]
  const ends = { next: null, has_more: false, rowCount: 25, total: 900 }
  const { url } = await serve(t, ({ query }) => ({ rows: all, ...(signs[query.sign] ?? ends) }))
  for (const sign of signs.keys()) t.match(await faultAt(url, { rows: 'rows', query: { sign } }), /more pages follow/)
  t.strictSame(await rowsAt(url, { rows: 'rows', query: { sign: 0 }, page: false }), all)
  t.strictSame(await rowsAt(url, { rows: 'rows' }), all)
})

t.test('values stay exact, and an item that is no row is an error row with its number', async (t) => {
  const reply = '{"rows":[\n{"id":9007199254740993},\n7,\n{"id":1}]}'
  const { url } = await serve(t, (_, response) => end(response, 200, {}, reply))
  const errors = []
  const rows = await flow({ errors: (some) => errors.push(...some) })
    .from(`${url}/q?token=hunter2`, { rows: 'rows' })
    .toArray()
  t.strictSame(rows, [{ id: 9007199254740993n }, { id: 1 }])
  t.match(errors, [{ position: 2, record: '7', source: /\/q$/ }])
})

t.test('outages are retried, no sooner than asked, and double no row', async (t) => {
  const { url, requests } = await serve(t, ({ count, query }, response) => {
    if (count === 2) return end(response, 429, { 'retry-after': '1' })
    if (count === 3) return cutAfter(response, '{"rows":[{"n":11},{"n":1')
    if (count === 4) return end(response, 500)
    return count === 5 ? never() : { rows: all.slice(Number(query.from)).slice(0, 10) }
  })
  t.strictSame(await rowsAt(url, { rows: 'rows', page: { offset: 'from' }, timeout: 500 }), all)
  t.ok(requests[2].at - requests[1].at >= 990)
})

t.test('what waiting cannot mend fails at once, and shows no secret', async (t) => {
  const { url, requests } = await serve(t, ({ path, headers }, response) => {
    if (path === '/later') return end(response, 503, { 'retry-after': new Date(Date.now() + 7_200_000).toUTCString() })
    if (path === '/login.csv') return end(response, 200, { 'content-type': 'text/html' }, '\n<html>')
    if (path === '/half') return end(response, 200, {}, '{"rows":[{"n":1}')
    end(response, Number(path.slice(1)), {}, `no such key as ${headers.apikey} or ${headers.authorization}`)
  })
  const options = { headers: { apikey: 'hunter2' }, auth: { username: 'u', password: 'hunter3' } }
  t.match(await faultAt(`${url}/401`, options), /answered 401: no such key as \*\*\* or Basic \*\*\*\n.*Check auth/)
  t.match(await faultAt(`${url}/500`), /answered 500/)
  t.match(await faultAt(`${url}/later`), /an outage is to last 7\d{3} s more/)
  t.match(await faultAt(`${url}/login.csv`), /sent a web page/)
  t.match(await faultAt(`${url}/half`, { rows: 'rows' }), /not whole JSON/)
  t.equal(requests.length, 5)
  t.notMatch(await faultAt(url, { headers: { apikey: 'hunter2\r\nx: y' } }), /hunter2/)
  t.match(await faultAt(url, { path: 'a/../../admin' }), /expected a path with no \.\./)
})

t.test('credentials go to their own origin only', async (t) => {
  const other = await serve(t, () => ({ rows: [{ n: 2 }] }))
  const own = await serve(t, ({ path }, response) => {
    if (path === '/first') return end(response, 302, { location: '/second' })
    if (path === '/away') return end(response, 307, { location: other.url })
    return { rows: [{ n: 1 }], next: other.url }
  })
  const options = { rows: 'rows', page: { link: 'next' }, headers: { apikey: 'hunter2' } }
  const withUser = own.url.replace('//', '//u:p%40ss@')
  t.strictSame(await rowsAt(`${withUser}/first`, options), numbered(2))
  t.strictSame(await rowsAt(`${withUser}/away`, options), [{ n: 2 }])
  const credentialsOf = ({ requests }) => requests.map(({ headers }) => [headers.apikey, headers.authorization])
  t.strictSame(credentialsOf(own), Array(3).fill(['hunter2', `Basic ${btoa('u:p@ss')}`]))
  t.strictSame(credentialsOf(other), Array(2).fill([undefined, undefined]))
})

t.test('a remote file reads as a local one, and goes on after a break only if it is the same', async (t) => {
  const file = numberedCsv(1000)
  const { url } = await serve(t, ({ path, headers, count }, response) => {
    if (path === '/a.csv.gz') return end(response, 200, {}, gzipSync(file))
    const from = Number(/\d+/.exec(headers.range)?.[0] ?? 0)
    if (path !== '/untagged.csv') response.setHeader('etag', path === '/changing.csv' ? `"${count}"` : '"same"')
    const range = from > 0 && { 'content-range': `bytes ${from}-${file.length - 1}/${file.length}` }
    response.writeHead(range ? 206 : 200, { ...range, 'content-length': file.length - from })
    return from + 1500 < file.length
      ? cutAfter(response, file.slice(from, from + 1500))
      : void response.end(file.slice(from))
  })
  for (const path of ['/a.csv.gz?version=1.x', '/a.csv']) {
    t.strictSame(numbersOf(await rowsAt(url + path)), numbersOf(numbered(1000)))
  }
  t.match(await faultAt(`${url}/changing.csv`), /broke off after 1500 bytes: the file has changed/)
  t.match(await faultAt(`${url}/untagged.csv`), /broke off after 1500 bytes/)
  const enriched = flow()
    .from([{ n: 7 }])
    .lookup(`${url}/a.csv.gz`, { match: 'n', return: { found: 'n' } })
  t.strictSame(await enriched.toArray(), [{ n: 7, found: '7' }])
})

t.test('an endless reply waits for the flow, and is closed when the flow stops', async (t) => {
  let sent = 0
  let closed
  const { url } = await serve(t, (_, response) => {
    const piece = `{"text":"${'x'.repeat(1000)}"},`.repeat(100)
    const more = () => {
      do sent += piece.length
      while (response.write(piece))
    }
    closed = new Promise((resolve) => response.on('close', resolve))
    response.on('drain', more).write('{"rows":[')
    more()
  })
  for await (const _ of flow().from(url, { rows: 'rows' })) {
    t.ok((await settled(() => sent)) < 100 << 20)
    break
  }
  await t.resolves(closed)
})

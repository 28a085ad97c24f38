import { readdirSync, readlinkSync, statSync } from 'node:fs'
import { Readable } from 'node:stream'
import { defineOperator, flow } from 'millrace'
import t from 'tap'
import { messageAt } from '../../dist/lib/data/messages.js'
import { csvOf, endOf, failureOf, numberedCsv, numbersOf, stageOf, ticks, until } from '../support/flows.js'
import { workspace } from '../support/workspace.js'
import { csv, jsonl, withErrors, written } from './summary-support.js'

const valuesIn = async (port, name = 'v') => (await port.toArray()).map((row) => row[name])
const sortedValues = (values, by = 'v', options) =>
  valuesIn(
    csv(
      csvOf(
        'v,x',
        values.map((v) => `${v},x`),
      ),
    ).sort(by, options),
  )

t.test('an untyped column sorts as what it holds, and keeps its spelling', async (t) => {
  t.strictSame(await sortedValues(['11', '2.50', '-3', '007', '1e1', '2.5']), ['-3', '2.50', '2.5', '007', '1e1', '11'])
  t.strictSame(await sortedValues(['13/1/2020', '2/1/2020', '1/12/2019']), ['1/12/2019', '2/1/2020', '13/1/2020'])
  t.strictSame(await sortedValues(['b', '10', 'B', 'a', '9']), ['10', '9', 'B', 'a', 'b'])
})

t.test('numbers that share a float are still told apart', async (t) => {
  const positive = ['1e-400', '2e-400', '0.1', '0.10000000000000000001', '0.100000000000000000011', '1e400', '11e399']
  const ordered = [...positive.map((text) => `-${text}`).reverse(), '0', ...positive]
  t.strictSame(await sortedValues(ordered.toReversed()), ordered)
})

t.test('null ranks above every value unless told otherwise', async (t) => {
  const values = ['2', '', '1']
  t.strictSame(await sortedValues(values), ['1', '2', ''])
  t.strictSame(await sortedValues(values, 'v desc'), ['', '2', '1'])
  t.strictSame(await sortedValues(values, 'v DESC', { nullOrder: 'first' }), ['2', '1', ''])
  t.strictSame(await sortedValues(values, 'v NULLS FIRST'), ['', '1', '2'])
})

t.test('names may have spaces, commas, quotes and keywords', async (t) => {
  const text = 'id,Unit Price,item desc,"a,b"\n1,5,y,2\n2,5,x,1\n3,9,z,3\n'
  const ids = async (by) => (await valuesIn(csv(text).sort(by), 'id')).join('')
  t.equal(await ids('unit price DESC, id DESC'), '321')
  t.equal(await ids('item desc'), '213')
  t.equal(await ids('item desc desc'), '312')
  t.equal(await ids('a,b'), '213')
  t.equal(await ids('[Unit Price], "a,b"'), '213')
  t.equal(await ids('_line DESC'), '321')
  await t.rejects(ids('idd DESC'), /unknown column idd[\s\S]*Did you mean id/)
})

t.test('CSV comes out as it went in', async (t) => {
  const space = workspace(t)
  const text = 'k;"a";b\r\n2;"x ""y""";NA\r\n1;5" nail;"NA"\r\n0;;\r\n'
  const source = () => csv(text, { nullValues: ['NA'] })
  t.equal((await written(space, csv(text).sort('k'))).text, 'k;a;b\n0;;\n1;"5"" nail";"NA"\n2;"x ""y""";NA\n')
  t.strictSame(await valuesIn(source().sort('k'), 'b'), ['', 'NA', null])
  const blank = await written(space, csv(text).select(['a', 'b']).sort('a DESC').filter('a IS NULL'))
  t.equal(blank.text, 'a;b\n"";\n', 'a row of blanks does not become a blank line')
})

t.test('JSON records come out as they went in, whatever their kinds', async (t) => {
  const space = workspace(t)
  const lines = [
    '{"k":false}',
    '{"z":1.50, "k":-2}',
    '{"k":9007199254740992}',
    '{"k":9007199254740993,"n":{"a":[1]}}',
    '{"k":"10"}',
    '{"k":"\\u00e9"}',
    '{"k":[1]}',
    '{"z":0}',
  ]
  for (const chunkBytes of [8, 1 << 20]) {
    const source = () => jsonl(...lines.toReversed())
    t.equal((await written(space, source().sort('k'), 'out.jsonl', { chunkBytes })).text, `${lines.join('\n')}\n`)
    const dropped = await written(space, source().drop(['z']).sort('k'), 'out.jsonl', { chunkBytes })
    t.notMatch(dropped.text, /"z"/)
  }
  t.strictSame(await valuesIn(jsonl('{"v":1,"a":{"b":2}}', '{"v":2,"a":{"b":1}}').sort('a.b')), [2, 1])
})

t.test('objects come back whole from a spill', async (t) => {
  const odd = [
    new URL('https://example.com/'),
    () => 1,
    '\ud800',
    2n ** 70n,
    Buffer.from('x'),
    new Date(0),
    { a: [-0] },
  ]
  const rows = Array.from({ length: 700 }, (_, n) => (n % 9 ? { n, v: odd[n % odd.length] } : { n }))
  const sorted = await flow().from(rows.toReversed()).sort('n', { memoryBytes: 1024 }).toArray()
  t.strictSame(sorted, rows)
  t.equal(sorted[7].v, odd[0])
})

t.test('computed, hidden and united columns go through', async (t) => {
  const both = flow()
  const typed = both.from(['n,v\n3,1.50\n1,\n'], { format: 'csv' }).derive({ w: 'COALESCE(v, n)', big: 'n * 1e20' })
  const rows = typed.union(both.from([{ n: 2, other: true }])).route(['n > 2', 'n <= 2'])
  t.match(await rows.sort('n').derive({ link: '_link', line: '_line' }).toArray(), [
    { n: '1', w: '1', big: 10n ** 20n, link: 1, line: 3 },
    { n: 2, other: true, link: 1, line: 1 },
    { n: '3', w: '1.50', link: 0, line: 2 },
  ])
})

t.test('error rows name their own file, line and record, in a sort and below it', async (t) => {
  const space = workspace(t, { 'a.csv': 'n,d\n5,1\nx,1\n3,0\n', 'b.csv': 'n,d\n4,1\n6,1\n2,0\n' })
  const { errors, options } = withErrors()
  const rows = flow('test', options).from(space.path('?.csv')).sort('n', { memoryBytes: 1024 })
  t.strictSame(await valuesIn(rows.derive({ q: 'n / d' }), 'n'), ['4', '5', '6'])
  t.match(
    errors.toSorted((a, b) => a.record.localeCompare(b.record)),
    [
      { source: /b\.csv$/, position: 4, record: '2,0', code: 'division_by_zero' },
      { source: /a\.csv$/, position: 4, record: '3,0' },
      { source: /a\.csv$/, position: 3, record: 'x,1', message: /column n: "x" is not a number; .*declare/ },
    ],
  )
})

t.test('a row from a topic keeps its key, headers and place', async (t) => {
  const ranges = (...texts) => {
    const lengthOf = (count) => texts.slice(0, count).join('').length
    const bounds = texts.flatMap((text, at) => (text === null ? [-1, -1] : [lengthOf(at), lengthOf(at + 1)]))
    return { bytes: new TextEncoder().encode(texts.join('')), bounds: Int32Array.from(bounds) }
  }
  const messages = {
    places: [0, 1].map((partition) => ({ topic: 'orders', partition })),
    parts: Int32Array.of(1, 0, 1),
    offsets: Float64Array.of(7, 2 ** 40, 8),
    timestamps: Float64Array.of(1, 2, -1),
    keys: ranges('three', null, ''),
    headers: ranges('a', 'bb', 'c'),
  }
  const operator = (verb, push) =>
    defineOperator({ verb, summary: '', options: (z) => z.object({}), bind: () => ({ push }) })
  const listed = ({ origin, rows }) => Array.from(rows, (row) => messageAt(origin.messages, origin.records, row))
  let [before, after] = []
  const attach = operator('attach', (batch, out) => {
    const fromTopic = { ...batch, origin: { ...batch.origin, messages } }
    before = listed(fromTopic)
    out.emit('out', fromTopic)
  })
  const look = operator('look', (batch) => {
    after = listed(batch)
  })
  await csv('n\n3\n1\n2\n').apply(attach, {}).sort('n').apply(look, {}).to('discard').run()
  t.strictSame(after, [before[1], before[2], before[0]])
})

t.test('a large input spills in several passes, on several threads', async (t) => {
  const count = 150_000
  const long = 'x'.repeat(300_000)
  const lines = Array.from({ length: count }, (_, id) => `${(id * 7919) % 1000},${id},${id % 50_000 ? '' : long}`)
  const space = workspace(t, { 'in.csv': csvOf('k,id,note', lines) })
  const expected = csvOf(
    'k,id,note',
    lines.toSorted((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10)),
  )
  for (const [memoryBytes, chunkBytes] of [
    [200_000, 8192],
    [2_000_000, 8192],
    [1 << 27, 1 << 23],
  ]) {
    const sorted = flow().from(space.path('in.csv')).sort('k', { id: 'sort', memoryBytes })
    const { text, report } = await written(space, sorted, 'out.csv', { threads: 2, chunkBytes })
    t.ok(text === expected)
    t.equal(stageOf(report, 'sort').spilledBytes > 0, memoryBytes < 1e7)
  }
})

t.test('rows that a limit below does not need are counted', async (t) => {
  const rows = []
  const sorted = csv(numberedCsv(50_000)).sort('n DESC', { id: 'sort' }).limit(2)
  const stage = stageOf(await sorted.to((some) => void rows.push(...some)).run(), 'sort')
  t.strictSame(numbersOf(rows), [50_000, 49_999])
  t.ok(stage.unneeded > 0)
  t.equal(stage.rowsOut.out + stage.unneeded, stage.rowsIn)
})

function isSpillFile(link) {
  try {
    return readlinkSync(link).includes('millrace-sort')
  } catch {
    // It was closed meanwhile.
    return false
  }
}

const spillFilesOf = (pid) =>
  readdirSync(`/proc/${pid}/fd`)
    .map((descriptor) => `/proc/${pid}/fd/${descriptor}`)
    .filter(isSpillFile)

t.test('spill files are private, and go however the run ends', { skip: process.platform !== 'linux' }, async (t) => {
  const space = workspace(t, { 'spill/.keep': '' })
  const options = { memoryBytes: 1024, spillTo: space.path('spill') }
  const failing = csv(numberedCsv(5000)).sort('n', options).derive({ q: '1 / (n - 4000)' })
  t.match((await failureOf(failing.toArray())).message, /:4001: division by zero/)
  t.strictSame(spillFilesOf(process.pid), [])

  const source = `import { flow } from 'millrace'
    await flow().from('-').sort('n', ${JSON.stringify(options)}).to('discard').run()`
  const child = space.start([space.write('sort.mjs', source)])
  t.teardown(() => child.kill('SIGKILL'))
  child.stdin.on('error', () => {}).write(numberedCsv(20_000))
  const [open] = await until(() => spillFilesOf(child.pid).length > 0 && spillFilesOf(child.pid))
  await until(() => statSync(open).size > 0)
  t.equal(statSync(open).mode & 0o777, 0o600)
  child.kill('SIGKILL')
  await endOf(child)
  t.strictSame(readdirSync(space.path('spill')), ['.keep'])
})

t.test('it says why it cannot run', async (t) => {
  const nowhere = csv(numberedCsv(5000)).sort('n', { memoryBytes: 1024, spillTo: workspace(t).path('none') })
  await t.rejects(nowhere.toArray(), /cannot spill rows to .*none[\s\S]*Set spillTo/)
  const endless = () => flow('test', { use: [ticks()] }).from('ticks:')
  await t.rejects(endless().sort('n').toArray(), { name: 'FlowError', message: /sort needs all its rows/ })
})

t.test('a limit below a sort needs the rows that sort first, whatever their lines', async (t) => {
  const top = (values) => csv(csvOf('v', values)).sort('v desc').derive({ share: '100 / (v - 8)' }).limit(3)
  await t.rejects(top([1, 2, 3, 4, 9, 8]).toArray(), /division by zero/)
  t.strictSame(await valuesIn(top([8, 1, 11, 10, 9])), ['11', '10', '9'])
})

t.test('numbers that come after a blank sample of a pipe are not ordered as text', async (t) => {
  const late = (...values) => {
    const text = csvOf('x,v', [...Array(10_001).fill('0,'), ...values.map((v) => `1,${v}`)])
    return flow().from(Readable.from([Buffer.from(text)]), { format: 'csv' })
  }
  t.strictSame(await valuesIn(late(10, 9).sort('v').limit(2)), ['9', '10'])
  t.strictSame(await valuesIn(late(10, 9).aggregate({ v: 'MAX(v)' })), [10])
  await t.rejects(late('b', 'a').sort('v').toArray(), /declare the column/)
})

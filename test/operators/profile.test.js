import { flow } from 'millrace'
import t from 'tap'
import { csvOf, stageOf } from '../support/flows.js'
import { workspace } from '../support/workspace.js'
import { csv, jsonl, written } from './summary-support.js'

async function profileOf(rows, names, options) {
  return stageOf(await rows.profile(names, { id: 'it' }).to('discard').run(options), 'it').profile
}

const columnOf = async (values, options) =>
  (
    await profileOf(
      csv(
        csvOf(
          'v,x',
          values.map((value) => `"${value}",x`),
        ),
        options,
      ),
      'v',
    )
  ).columns[0]

t.test('rows pass through, and the figures land in the report', async (t) => {
  const text = 'n,name\n1.50,Zoë\n-2,\n1.50,"A, b"\n,Zoë\n'
  const { text: passed, report } = await written(workspace(t), csv(text).profile('*', { id: 'it' }))
  t.equal(passed, text)
  const { rows, columns } = stageOf(report, 'it').profile
  t.equal(rows, 4)
  t.hasStrict(columns, [
    {
      name: 'n',
      type: 'decimal',
      count: 3,
      nullCount: 1,
      nullPercentage: 25,
      min: -2,
      max: 1.5,
      sum: 1,
      average: 1 / 3,
    },
    { type: 'text', distinctCount: 2, min: 'A, b', max: 'Zoë', minLength: 3, maxLength: 4, sum: null, histogram: null },
  ])
  t.strictSame(columns[1].commonest, [
    { value: 'Zoë', count: 2 },
    { value: 'A, b', count: 1 },
  ])
})

t.test('a messy column is described, and fails nothing', async (t) => {
  const cases = [
    [['1', 'n/a', '3'], { type: 'int', max: 3, average: 2, misfitCount: 1, misfitExample: 'n/a' }],
    [['1', 'a', 'b'], { type: 'text', misfitCount: 0 }],
    [['01234', '90210'], { type: 'text', min: '01234', note: 'as numbers, its values would lose leading zeros' }],
    [['1,5', '1.234,25', '1.000'], { type: 'decimal', decimal: ',', sum: 2235.75 }],
    [['1,234.5', '1,000'], { type: 'decimal', sum: 2234.5 }],
    [['1.234', '2.500'], { type: 'decimal', sum: 3.734 }],
    [['1,234', '2,500'], { type: 'text', note: 'its numbers read two ways; set decimal to "." or ","' }],
    [['1/2/2020', '3/4/2020'], { type: 'text', note: 'its dates read two ways; set dateOrder to dmy or mdy' }],
    [['1/2/2020', '13/1/2020', '2019-05-05'], { type: 'date', dateOrder: 'dmy', min: '2019-05-05', max: '2020-02-01' }],
    [['2020-01-01', '9999-12-31 10:00'], { type: 'timestamp', max: '9999-12-31T10:00:00Z' }],
    [['TRUE', 'false'], { type: 'bool', misfitCount: 0 }],
    [['1e400', '-1e-400', '99999999999999999999'], { type: 'decimal', max: `1${'0'.repeat(400)}` }],
    [['-', '""5""', ' ', '-x'], { type: 'text', count: 4 }],
    [['', ''], { type: 'text', count: 0, nullPercentage: 100, min: null, commonest: [] }],
  ]
  for (const [values, expected] of cases) t.hasStrict(await columnOf(values), expected, values.join(' '))
  t.hasStrict(await columnOf(['1/2/2020'], { dateOrder: 'mdy' }), { type: 'date', min: '2020-01-02' })
  t.hasStrict(await columnOf(['1,234'], { decimal: '.' }), { type: 'int', min: 1234 })
  const { columns } = await profileOf(csv('a,b\n1/2/2020,1/13/2020\n'))
  t.equal(columns[0].min, '2020-01-02', 'one column settles the order of dates for another')
})

t.test('a declared column has its own type', async (t) => {
  const typed = (type, ...values) => columnOf(values, { columns: { v: type } })
  t.hasStrict(await typed('text', '10', '9', ''), { type: 'text', count: 3, min: '', max: '9' })
  t.hasStrict(await typed('float', '0.1', '0.2', 'NaN'), { type: 'float', sum: 0.3, count: 3 })
  t.hasStrict(await typed('date', '1 May 2020'), { type: 'date', min: '2020-05-01' })
  t.hasStrict(await typed('bytes', '/w=='), { type: 'bytes', commonest: [{ value: '/w==', count: 1 }] })
})

t.test('records bring their own columns', async (t) => {
  const lines = ['{"id":"1","n":1}', '{"at":"2020-01-01","id":"2","n":2.5}', '{"n":null,"tags":["a"],"in":{"x":true}}']
  for (const chunkBytes of [8, 1 << 20]) {
    const { columns } = await profileOf(jsonl(...lines), '*', { chunkBytes })
    t.strictSame(
      columns.map(({ name, type, nullCount }) => `${name} ${type} ${nullCount}`),
      ['id text 1', 'n decimal 1', 'at date 2', 'tags json 2', 'in json 2'],
    )
  }
  t.hasStrict((await profileOf(jsonl(...lines), ['in.x'])).columns, [{ name: 'in.x', type: 'bool', count: 1 }])
  t.strictSame(await profileOf(flow().from([])), { rows: 0, columns: [] })
})

t.test('a histogram has bins of one width, with every value in its own', async (t) => {
  const values = Array.from({ length: 500 }, (_, n) => (n * n) / 8 - 100)
  const { histogram } = await columnOf(values)
  t.equal(new Set(histogram.map(({ from, to }) => to - from)).size, 1)
  t.ok(histogram.length > 8 && histogram.length <= 16)
  t.strictSame(
    histogram.map(({ count }) => count),
    histogram.map(({ from, to }) => values.filter((value) => value >= from && value < to).length),
  )
  t.strictSame((await columnOf(['2020-01-31', '2020-02-01', '2020-02-01'])).histogram, [
    { from: '2020-01-31', to: '2020-02-01', count: 1 },
    { from: '2020-02-01', to: '2020-02-02', count: 2 },
  ])
})

t.test('past 50,000 values the distinct count is an estimate, and the same for any chunks and threads', async (t) => {
  const lines = Array.from({ length: 300_000 }, (_, n) => `${n % 50_000},${n % 50_001},${n % 7 ? `k${n}` : 'often'}`)
  const path = workspace(t).write('in.csv', csvOf('a,b,c', lines))
  const profile = await profileOf(flow().from(path), '*', { threads: 1 })
  const [a, b, c] = profile.columns
  t.hasStrict(a, { distinctCount: 50_000, distinctIsEstimate: false })
  t.ok(b.distinctIsEstimate && Math.abs(b.distinctCount / 50_001 - 1) < 0.03)
  t.ok(Math.abs(c.distinctCount / 257_143 - 1) < 0.02)
  t.strictSame(c.commonest[0], { value: 'often', count: 42_858 })
  t.strictSame(await profileOf(flow().from(path), '*', { threads: 2, chunkBytes: 50_000 }), profile)
})

t.test('a number too long for a float is not taken for thousands because it has three places', async (t) => {
  const space = workspace(t, { 'in.csv': 'a,b\n99999999999999999.997,x\n0.003,y\n' })
  const { stages } = await flow().from(space.path('in.csv')).profile('a').to('discard').run()
  t.match(stages[1].profile.columns, [{ type: 'decimal', min: 0.003, max: '99999999999999999.997', misfitCount: 0 }])
})

import { flow } from 'millrace'
import t from 'tap'
import { csvOf, failureOf, stageOf, ticks } from '../support/flows.js'
import { workspace } from '../support/workspace.js'
import { csv, jsonl, withErrors, written } from './summary-support.js'

const sales = 'shop,qty,price,day\n007,2,0.10,3/20/2024\nb,10,0.2,1/2/2024\n007,9,0.20,12/1/2023\n,0,,\n"",1,5,\n'

t.test('calls can be parts of expressions, beside keys and earlier columns', async (t) => {
  const made = {
    n: 'count(*)',
    mean: 'SUM(qty * price) / COUNT(*)',
    twice: '2 * mean',
    label: "shop || ':' || (MAX(qty))",
    latest: 'MAX(day)',
    first: 'FIRST(day)',
  }
  const { text } = await written(workspace(t), csv(sales).aggregate(made, { by: 'SHOP' }))
  const expected = [
    '007,2,1.00,2.00,007:9,2024-03-20,3/20/2024',
    'b,1,2.0,4.0,b:10,2024-01-02,1/2/2024',
    ',2,2.5,5.0,:1,,',
  ]
  t.equal(text, csvOf('shop,n,mean,twice,label,latest,first', expected))
})

t.test('sums and averages are exact', async (t) => {
  const of = async (call, ...values) => (await csv(csvOf('v', values)).aggregate({ x: call }).toArray())[0].x
  t.equal(await of('SUM(v)', '0.1', '0.20'), '0.30')
  t.equal(await of('SUM(v)', ...Array(3).fill('9007199254740991')), 27021597764222973n)
  t.equal(
    await of('SUM(v)', '9007199254740991', '0.5', '0.000000000000000000000000001'),
    '9007199254740991.500000000000000000000000001',
  )
  t.equal(await of('AVG(v)', '1.0', '1', '2'), '1.3333333333333333')
  t.equal(await of('MAX(v)', '9', '10'), 10)
})

t.test('with no rows there is one group, unless there are keys', async (t) => {
  const made = { n: 'COUNT(*)', sum: 'SUM(v)', least: 'MIN(v)', last: 'LAST(v)', kinds: 'COUNT(DISTINCT v)' }
  t.strictSame(await csv('k,v\n').aggregate(made).toArray(), [{ n: 0, sum: null, least: null, last: null, kinds: 0 }])
  t.strictSame(await csv('k,v\n').aggregate(made, { by: 'k' }).toArray(), [])
})

t.test('JSON values keep their kinds and digits', async (t) => {
  const rows = jsonl(
    '{"k":{"a":1},"v":1.50}',
    '{"v":"x"}',
    '{"k":{"a":1},"v":0.12345678901234567890}',
    '{"k":null,"v":2}',
  )
  const made = { first: 'FIRST(v)', least: 'MIN(v)', most: 'MAX(v)' }
  const { text } = await written(workspace(t), rows.aggregate(made, { by: 'k.a' }), 'out.jsonl')
  t.strictSame(text.trim().split('\n'), [
    '{"k.a":1,"first":1.50,"least":0.12345678901234567890,"most":1.50}',
    '{"k.a":null,"first":"x","least":2,"most":"x"}',
  ])
  const objects = flow().from([{ v: 0.1 }, { v: 0.2 }, {}])
  t.strictSame(await objects.aggregate({ sum: 'SUM(v)', n: 'COUNT(v)' }).toArray(), [{ sum: 0.3, n: 2 }])
})

t.test('a row that fails is in no aggregate', async (t) => {
  const { errors, options } = withErrors()
  const rows = []
  const made = { n: 'COUNT(*)', sum: 'SUM(a)', most: 'MAX(b)' }
  const groups = csv('k,a,b\nx,oops,1\ny,1,2\ny,2,late\ny,3,4\n', {}, options).aggregate(made, { by: 'k', id: 'it' })
  const stage = stageOf(await groups.to((some) => void rows.push(...some)).run(), 'it')
  t.strictSame(rows, [{ k: 'y', n: 2, sum: 4, most: 4 }])
  t.match(errors, [
    { position: 2, message: 'column a: "oops" is not a number' },
    { position: 4, message: /column b: "late" is not a number; / },
  ])
  t.equal(stage.counts.aggregated_rows.grouped + stage.rowsOut.error, stage.rowsIn)
})

t.test('a group that cannot be computed is an error row', async (t) => {
  const made = { q: '1 / SUM(a)', r: 'q / MAX(a)' }
  const text = 'k,a\nx,1\ny,0\nz,2\n'
  const { errors, options } = withErrors()
  const { text: kept, report } = await written(
    workspace(t),
    csv(text, {}, options).aggregate(made, { by: 'k', id: 'it' }),
  )
  t.equal(kept, 'k,q,r\nx,1,1\nz,0.5,0.25\n')
  const record = '{"k":"y","SUM(a)":0,"MAX(a)":0}'
  t.strictSame(errors, [
    { stage: 'it', code: 'division_by_zero', message: 'column q: division by zero', source: 'it', position: 2, record },
  ])
  t.strictSame(stageOf(report, 'it').rowsOut, { out: 2, error: 1 })
  await t.rejects(csv(text).aggregate(made, { by: 'k' }).toArray(), /column q: division by zero\s+in the record .*y/)
})

t.test('many groups, and float sums, are the same for any chunks and threads', async (t) => {
  const lines = Array.from({ length: 200_000 }, (_, id) => `${(id * 7919) % 20_000},${Math.sin(id) * 1e6}`)
  const sums = new Map()
  for (const [key, value] of lines.map((line) => line.split(','))) sums.set(key, (sums.get(key) ?? 0) + Number(value))
  const space = workspace(t, { 'in.csv': csvOf('k,v', lines) })
  for (const options of [{ threads: 1 }, { threads: 2, chunkBytes: 9000 }]) {
    const rows = flow().from(space.path('in.csv'), { columns: { v: 'float' } })
    const { text } = await written(space, rows.aggregate({ sum: 'SUM(v)' }, { by: 'k' }), 'out.csv', options)
    t.ok(text === csvOf('k,sum', sums))
  }
})

t.test('held cells and extremes are right among few groups and many, while chunks are reused', async (t) => {
  const cellOf = (id) => ['', 'x'.repeat(id % 23), `"${id}, ""q"""`, `é${id}`][(id % 7) % 4]
  const textOf = (cell) => cell.replace(/^"|"$/g, '').replaceAll('""', '"')
  const rows = Array.from({ length: 60_000 }, (_, id) => {
    const number = (id * 7919) % (id < 30_000 ? 40 : 9000)
    return { k: `${'key '.repeat(number % 5)}${number}`, n: (id * 31) % 1009, cell: cellOf(id) }
  })
  // A key is the same with and without quotes.
  const lines = rows.map(({ k, n, cell }, id) => `${id % 3 ? k : `"${k}"`},${n},${cell}`)
  const path = workspace(t).write('in.csv', csvOf('k,n,v', lines))
  const made = { first: 'FIRST(v)', last: 'LAST(v)', most: 'MAX(n)', values: 'COUNT(v)' }
  for (const [least, options] of [
    [0, { threads: 2, chunkBytes: 20_000 }],
    [500, { threads: 1 }],
  ]) {
    const expected = new Map()
    for (const { k, n, cell } of rows.filter(({ n }) => n >= least)) {
      const { first = textOf(cell), most = n, values = 0 } = expected.get(k) ?? {}
      expected.set(k, { k, first, last: textOf(cell), most: Math.max(most, n), values: values + (cell ? 1 : 0) })
    }
    const groups = await flow().from(path).filter(`n >= ${least}`).aggregate(made, { by: 'k' }).toArray(options)
    t.ok(JSON.stringify(groups) === JSON.stringify([...expected.values()]))
  }
})

t.test('faults are refused, and marked in the expression as it was written', async (t) => {
  const faults = [
    ['1 + SUM(qtyy)', 'qtyy', /unknown column qtyy[\s\S]*Did you mean qty/],
    ['SUM(qty) + price', 'price', /price has no one value in a group[\s\S]*FIRST\(price\)/],
    ['MAX(qty) + nope(1)', 'nope', /unknown function nope/],
    ['SUM(1 + MAX(qty))', 'MAX(qty)', /cannot be inside another/],
    ['SUM(*)', 'SUM(*)', /only COUNT takes \*/],
    ['SUM(DISTINCT qty)', 'SUM(DISTINCT qty)', /only COUNT takes DISTINCT/],
    ['COUNT()', 'COUNT()', /takes one argument/],
    ['1 + AVG(day)', 'AVG(day)', /AVG takes numbers, and day is of type date/],
    ['SUM(qty > 1)', 'SUM(qty > 1)', /IIF\(qty > 1, 1, 0\)/],
  ]
  for (const [x, marked, pattern] of faults) {
    const { name, message } = await failureOf(csv(sales).aggregate({ x }).toArray())
    const lines = message.split('\n')
    const at = lines.findIndex((line) => line.includes('^'))
    t.equal(name, 'FlowError')
    t.match(message, pattern)
    t.equal(lines[at - 1].slice(lines[at].indexOf('^'), lines[at].lastIndexOf('^') + 1), marked)
  }
  await t.rejects(csv(sales).aggregate({ Shop: 'COUNT(*)' }, { by: 'shop' }).toArray(), /two columns would be called/)
  await t.rejects(csv(sales).filter('COUNT(*) > 1').toArray(), /works on many rows/)
  const endless = flow('test', { use: [ticks()] }).from('ticks:')
  await t.rejects(endless.aggregate({ n: 'COUNT(*)' }).toArray(), { name: 'FlowError', message: /source is endless/ })
})

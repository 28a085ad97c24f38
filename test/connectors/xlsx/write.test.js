import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { defineSource, flow } from 'millrace'
import readWorkbook, { readSheet } from 'read-excel-file/node'
import t from 'tap'
import { property, textOf } from '../../data/property.js'
import { workspace } from '../../support/workspace.js'

const space = workspace(t)
const output = space.path('out.xlsx')

async function written(input, options, sinkOptions) {
  await flow().from(input, options).to(output, sinkOptions).run()
  return readSheet(output, { trim: false })
}

const texts = textOf([
  'a',
  ' ',
  '=',
  '"',
  '<',
  '&',
  '\n',
  '\r',
  '\0',
  '\x0b',
  '\x85',
  '_x0041_',
  '_x',
  '😀',
  '\ufffd',
  '\uffff',
])

property(
  t,
  'read-excel-file reads back the same text, numbers and booleans',
  [
    fc.array(fc.tuple(texts, fc.double({ noNaN: true, min: -1e300, max: 1e300 }), fc.boolean()), {
      minLength: 1,
      maxLength: 300,
      size: 'max',
    }),
  ],
  async (rows) => {
    const objects = rows.map(([text, n, truth]) => ({ text, n: n + 0, truth }))
    const expected = objects.map(({ text, n, truth }) => [text || null, n, truth])
    assert.deepEqual(await written(objects, { columns: { n: 'float' } }), [['text', 'n', 'truth'], ...expected])
  },
  20,
)

t.test('untyped columns get a type only where nothing is lost, and text stays text', async (t) => {
  const input = space.write(
    'in.csv',
    'id,zip,price,day,note\n1,01234,1.50,2024-03-15,=1+1\n2,98765,,2024-03-16,constructor\n',
  )
  t.strictSame(await written(input), [
    ['id', 'zip', 'price', 'day', 'note'],
    [1, '01234', 1.5, new Date('2024-03-15'), '=1+1'],
    [2, '98765', null, new Date('2024-03-16'), 'constructor'],
  ])
})

t.test('a value that a cell would change is written as text', async (t) => {
  const lines = [
    'n,d,day,at',
    '999999999999999,0.30000000000000004,1900-03-01,9999-12-31T23:59:59.999Z',
    '1234567890123456,0.12345678901234567891,1900-02-28,2024-03-15T10:00:00.000001Z',
  ]
  const columns = { n: 'int', d: 'decimal', day: 'date', at: 'timestamp' }
  const [, exact, asText] = await written(space.write('in.csv', lines.join('\n')), { columns })
  t.strictSame(exact.slice(0, 3), [999999999999999, 0.30000000000000004, new Date('1900-03-01')])
  t.strictSame(asText, lines[2].split(','))
  t.strictSame(
    (await flow().from(output).toArray()).map((row) => Object.values(row).join()),
    lines.slice(1),
  )

  const json = space.write(
    'in.jsonl',
    '{"v":1.5}\n{"v":0.12345678901234567891}\n{"v":{"a":[1]}}\n{"v":"7"}\n{"v":true}\n',
  )
  t.strictSame((await written(json)).flat(), ['v', 1.5, '0.12345678901234567891', '{"a":[1]}', '7', true])
  t.strictSame((await written([{ v: Number.NaN }])).flat(), ['v', 'NaN'])
})

t.test('a row of nulls is still a row', async (t) => {
  await flow()
    .from([
      { a: 1, b: 2 },
      { a: null, b: null },
    ])
    .to(output)
    .run()
  await flow().from(output).to(space.path('back.csv')).run()
  t.equal(space.read('back.csv'), 'a,b\n1,2\n"",\n')
})

t.test('what a sheet has no room for is an error', async (t) => {
  const errors = []
  const rows = [{ v: 'x'.repeat(32_768) }, { v: 'x'.repeat(32_767) }]
  await flow('f', { errors: (some) => errors.push(...some) })
    .from(rows)
    .to(output)
    .run()
  t.match(errors, [{ message: 'column v: a cell holds at most 32767 characters' }])
  t.strictSame(await flow().from(output).toArray(), [rows[1]])

  const before = readFileSync(output)
  const tall = space.write('tall.csv', `v\n${'1\n'.repeat(1_048_576)}`)
  await t.rejects(flow().from(tall).derive({ v: 'NULL' }).to(output).run(), /at most 1048576 rows/)
  t.strictSame(readFileSync(output), before)
})

t.test('the sheet has a name, and its header even with no rows', async (t) => {
  const input = space.write('in.csv', 'k,v\na,1\nb,2\n')
  await flow().from(input).filter('v > 5').to(output, { sheet: 'R&D "x"' }).run()
  t.strictSame(await readWorkbook(output), [{ sheet: 'R&D "x"', data: [['k', 'v']] }])
  await t.rejects(written(input, {}, { sheet: 'a/b' }), /31 characters/)
  await flow().from(input).to(space.path('by/{k}.xlsx'), { header: false }).run()
  t.strictSame(await readSheet(space.path('by/b.xlsx')), [['b', 2]])
})

t.test('a name that Excel would take for another kind of file is refused', async (t) => {
  for (const name of ['out.xls', 'out.XLSM']) {
    const run = flow()
      .from([{ n: 1 }])
      .to(space.path(name))
      .run()
    await t.rejects(run, { name: 'FlowError', message: /only .xlsx workbooks can be written/ })
  }
})

t.test('an endless flow is refused, for Parquet too', async (t) => {
  const ticks = defineSource({
    name: 'ticks',
    summary: 'Never ends.',
    carries: 'rows',
    options: (z) => z.strictObject({ from: z.string() }),
    open: () => ({ endless: true, schema: { columns: [{ name: 'n', type: 'int' }] }, read: () => [] }),
  })
  for (const name of ['endless.xlsx', 'endless.parquet']) {
    await t.rejects(
      flow('f', { use: [ticks] })
        .from('ticks')
        .to(space.path(name))
        .run(),
      /cannot be added to/,
    )
  }
})

t.test('a column that two branches of a CASE give keeps the cells of both', async (t) => {
  await flow()
    .from(['k,a,b\n1,11,12\n2,21,22\n3,31,32\n'], { format: 'csv' })
    .derive({ v: 'CASE WHEN k = 1 THEN a WHEN k = 2 THEN b ELSE a END' })
    .select(['v'])
    .to(output)
    .run()
  t.strictSame(await readSheet(output), [['v'], [11], [22], [31]])
})

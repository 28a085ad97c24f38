import t from 'tap'
import { csvOf } from '../support/flows.js'
import { files } from './support.js'

const space = files(t, {})

async function copy(content, extension, { reading = {}, writing = {}, ...running } = {}) {
  space.write('in.csv', content)
  return space.copy('in.csv', reading, `out.${extension}`, writing, running)
}

t.test('padded, grouped and exponent numbers are stored as numbers, and codes are not', async (t) => {
  const cases = [
    [
      [' 12', '7 ', '   '],
      [12, 7, null],
    ],
    [
      ['1,234.50', '2,000', '1,000,000', '7'],
      [1234.5, 2000, 1e6, 7],
    ],
    [
      ['1.234,50', '2.000', '1\u00a0000,5'],
      [1234.5, 2000, 1000.5],
    ],
    [
      ['1.5E+3', '2e-2', '1.5e3'],
      [1500, 0.02, 1500],
    ],
    [
      ['−5.5', '7'],
      [-5.5, 7],
    ],
    [['2e-2'], [0.02], { decimal: '.' }],
    [['2,666', '12'], [2666, 12], { decimal: '.' }],
    [[' 2024-03-15'], ['2024-03-15']],
    ...[
      ['2,666', ' 12'],
      ['192.168.100.200'],
      ['100,200,300'],
      ['123 456 789'],
      ['12E3'],
      ['1E5', '0.5'],
      ['12E-3', '0.5'],
      ['2E-3', '4'],
      ['1.234.567', '2.345.678'],
      ['2024.1.2', '2023.3.12'],
      [' 007'],
      ['+4930'],
      ['1,234.5', '1.234,5'],
    ].map((cells) => [cells, cells]),
  ]
  for (const [cells, expected, reading] of cases) {
    const content = csvOf(
      'k\tv',
      cells.map((cell) => `k\t${cell}`),
    )
    const { text } = await copy(content, 'jsonl', { reading })
    t.strictSame(
      text
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).v),
      expected,
    )
    await copy(content, 'avro', { reading })
    t.same(
      (await space.rows('out.avro')).rows.map(({ v }, row) => (typeof expected[row] === 'number' ? Number(v) : v)),
      expected,
    )
  }
})

t.test('1.234 is open to doubt in a file with decimal commas, whatever its delimiter', async (t) => {
  const content = 'count\tprice\n1.234\t9,5\n'
  const change = (port) => port.filter('count > 1000')
  await t.rejects(copy(content, 'csv', { change }), /"1.234" reads two ways/)
  t.equal((await copy(content, 'jsonl')).text, '{"count":"1.234","price":9.5}\n')
  t.equal((await copy(content, 'jsonl', { reading: { decimal: ',' } })).text, '{"count":1234,"price":9.5}\n')
})

t.test('an amount that needs a mask says so', async (t) => {
  const { errors } = await copy('v\n$5\n(5)\n5-\n5%\n', 'csv', { change: (port) => port.filter('v > 1') })
  t.match(errors, Array(4).fill({ message: /with a mask/ }))
})

t.test('computed numbers keep the decimal comma of their file', async (t) => {
  const prices = 'n;price\n1;9,5\n2;\n'
  const derive = (columns) => ({ change: (port) => port.derive(columns) })
  const textOf = async (content, options) => (await copy(content, 'csv', options)).text
  const twice = derive({ x: 'price * 2' })
  t.equal(await textOf(prices, twice), 'n;price;x\n1;9,5;19,0\n2;;\n')
  t.equal(
    await textOf(prices, derive({ x: 'n / 2', y: 'COALESCE(price, 0.5)' })),
    'n;price;x;y\n1;9,5;0,5;9,5\n2;;1;0,5\n',
  )
  t.equal(
    await textOf(prices, { change: (port) => port.map((row) => ({ ...row, x: 0.5 })) }),
    'n;price;x\n1;9,5;0,5\n2;;0,5\n',
  )
  t.equal(await textOf(prices, { ...twice, writing: { delimiter: ',' } }), 'n,price,x\n1,"9,5","19,0"\n2,,\n')
  t.equal(await textOf(prices, { ...twice, writing: { decimal: '.' } }), 'n;price;x\n1;9,5;19.0\n2;;\n')
  t.equal(await textOf(prices.replace(',', '.'), twice), 'n;price;x\n1;9.5;19.0\n2;;\n')
  t.equal(await textOf(prices.replaceAll(';', '\t'), twice), 'n\tprice\tx\n1\t9,5\t19,0\n2\t\t\n')
  const sum = { change: (port) => port.aggregate({ a: 'SUM(price)', n: 'COUNT(*)' }) }
  t.equal(await textOf(prices, sum), 'a;n\n9,5;2\n')
  t.equal(await textOf(prices, { ...sum, writing: { delimiter: ',' } }), 'a,n\n9.5,2\n')
})

t.test('a totals row or a units row is never added up', async (t) => {
  const rows = Array.from({ length: 20 }, (_, index) => `item${index},1`)
  async function sumOf(lines, reading, chunkBytes) {
    const change = (port) => port.aggregate({ sum: 'SUM(v)' })
    const { text, errors } = await copy(csvOf('k,v', lines), 'csv', { reading, change, chunkBytes })
    return [Number(text.split('\n')[1]), ...errors.map(({ position, code }) => `${position} ${code}`)]
  }
  const footer = ['Subtotal,20', 'GRAND TOTAL:,20', ',', '', 'Source: the shop,', 'Page 1']
  for (const chunkBytes of [undefined, 16, 23, 37, 64, 170, 190]) {
    t.strictSame(await sumOf([...rows, ...footer], {}, chunkBytes), [
      20,
      '22 totals_row',
      '23 totals_row',
      '27 wrong_field_count',
    ])
    t.strictSame(await sumOf([...rows, 'Total,5', ...rows], {}, chunkBytes), [45])
  }
  t.strictSame(await sumOf([...rows, 'Summe,20'], { totals: 'skip' }), [20])
  t.strictSame(await sumOf([...rows, 'Total,20'], { totals: 'keep' }), [40])
  t.strictSame(await sumOf([...rows, 'Total Energies,5']), [25])
  t.strictSame(await sumOf(['Total,5']), [5])
  for (const above of [rows, [...rows, ...rows]]) {
    const { length } = above
    for (const label of ['Total sales', 'EU total (kg)', '']) {
      t.strictSame(await sumOf([...above, `${label},${length}`]), [length, `${length + 2} totals_row`])
      t.strictSame(await sumOf([...above, `${label},7`]), [length + 7])
    }
  }
  t.strictSame(await sumOf([...rows, 'Total Energies,500']), [520])
  t.strictSame(await sumOf(['a,1', 'b,2', ',3']), [6])
  t.strictSame(await sumOf([...rows, 'Totally,20']), [40])
  const grouped = [...rows, 'EU Total,20', ...rows]
  await t.rejects(sumOf(grouped), /in.csv:22: .*subtotals/)
  t.strictSame(await sumOf(grouped, { totals: 'keep' }), [60])
  const noted = await copy('k,v\na,1\nTotal,1\nSource: the shop,\n', 'csv', { reading: { totals: 'skip' } })
  t.equal(noted.text, 'k,v\na,1\n')
  t.strictSame(await sumOf([',kg', ...rows]), [20, '2 not_a_number'])
})

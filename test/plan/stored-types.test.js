import { Readable } from 'node:stream'
import { defineFormat, flow } from 'millrace'
import t from 'tap'
import { readStored } from '../../dist/lib/component/stored.js'
import { columnOf } from '../../dist/lib/data/batch.js'
import { jsReader } from '../../dist/lib/data/read.js'
import { workspace } from '../support/workspace.js'

/** Runs rows into a format that asks for every stored type, and gives those types and the values read as them. */
async function store(t, from, { options, shape = (rows) => rows, run } = {}) {
  const found = { values: [] }
  const bind = (_options, { schema }) => {
    found.types = Object.fromEntries(schema.columns.map(({ name, stored }) => [name, Object.values(stored).join(' ')]))
    const encode = (batch, fail) => {
      const vectors = schema.columns.map(({ name, stored }) =>
        readStored(columnOf(batch, name), stored, batch.rows, batch.size, fail),
      )
      for (const row of batch.rows) found.values.push(vectors.map((vector) => jsReader(vector)(row)))
      return new Uint8Array(0)
    }
    return { parallel: false, encode }
  }
  const writing = { options: (z) => z.strictObject({}), fixedColumns: true, storedTypes: () => 'all', bind }
  const typed = defineFormat({ name: 'typed', summary: 'Keeps what it is given.', text: false, writing })
  const { write, path } = workspace(t)
  const source = Array.isArray(from) && typeof from[0] === 'string' ? write(...from) : from
  await shape(flow({ use: [typed] }).from(source, options))
    .to(path('out.typed'))
    .run(run)
  return found
}

const csvOf = (cells) => ['in.csv', `id,v\n${cells.map((cell, id) => `${id},"${cell}"\n`).join('')}`]

const columns = [
  [['1', '', '-20'], 'int', [1, null, -20]],
  [['9223372036854775807', '-9223372036854775808'], 'int', [2n ** 63n - 1n, -(2n ** 63n)]],
  [['9223372036854775808', '1'], 'decimal true 19 0', ['9223372036854775808', '1']],
  [['1.50', '-0.125', '300'], 'decimal 3 3', ['1.50', '-0.125', '300']],
  [['1,5', '1,234'], 'decimal 1 3', ['1.5', '1.234']],
  [[' 5', '1,234.5'], 'decimal 4 1', ['5', '1234.5']],
  [['true', 'FALSE', ''], 'bool', [true, false, null]],
  [['2024-02-29', '', '3 Mar 2020'], 'date', ['2024-02-29', null, '2020-03-03']],
  [['1/2/2024', '5/20/2010'], 'date', ['2024-01-02', '2010-05-20']],
  [['1/2/2024', '20/5/2010'], 'date', ['2024-02-01', '2010-05-20']],
  [['1970-01-01', '1970-01-01 00:00:01'], 'timestamp', [new Date(0), new Date(1000)]],
  [['', ''], 'text', [null, null]],
]
const oddNumbers = [
  '01234',
  '+5',
  '1e400',
  '1e3',
  '-0',
  '-0.0',
  '.5',
  '5.',
  ' 05',
  '1,234',
  '1,234,567',
  '-',
  '9'.repeat(39),
]
const oddDates = ['2023-02-29', '1/2/2024', '1/2/24', '20240101', '2024-01-01T10:00:00+02:00', 'true']
const texts = [
  ...oddNumbers.map((odd) => ['1', odd]),
  ...oddDates.map((odd) => ['2024-01-01', odd]),
  ['1.5', '1,5'],
  ['20/5/2010', '5/20/2010'],
  ['true', 'yes'],
]

t.test('an untyped column gets the type that loses nothing, in any order', async (t) => {
  for (const [cells, type, values] of [...columns, ...texts.map((cells) => [cells, 'text', cells])]) {
    for (const order of [(list) => list, (list) => list.toReversed()]) {
      const found = await store(t, csvOf(order(cells)))
      t.strictSame([found.types.v, found.values.map(([, v]) => v)], [type, order(values)], order(cells).join(' '))
    }
  }
})

t.test('options settle what the values leave open', async (t) => {
  const first = async (file, options) => (await store(t, file, { options })).values[0][1]
  t.equal(await first(csvOf(['1/2/2024']), { dateOrder: 'dmy' }), '2024-02-01')
  t.equal(await first(csvOf(['1,234']), { decimal: ',' }), '1.234')
  t.equal(await first(csvOf(['1']), { types: 'text' }), '1')
  t.equal((await store(t, ['in.csv', 'a;b\n1;1.234\n'])).types.b, 'text')
})

t.test('a file is judged on all its rows, whatever the chunks and threads', async (t) => {
  const file = csvOf([...Array(20_000).fill('12345'), '01234'])
  for (const run of [{}, { threads: 2, chunkBytes: 512 }]) {
    t.strictSame((await store(t, file, { run })).types, { id: 'int', v: 'text' })
  }
})

t.test('a pipe is judged on its sample, and a later contradiction names the fix', async (t) => {
  const pipe = Readable.from([Buffer.from(csvOf([...Array(10_000).fill('12345'), '01234'])[1])])
  await t.rejects(store(t, pipe, { options: { format: 'csv' } }), /10002.*"01234" does not fit the int.*types: text/s)
})

t.test('decimals get their digits from the file, or else from the first rows with room to spare', async (t) => {
  const options = { columns: { v: 'decimal' } }
  const shape = (rows) => rows.derive({ twice: 'v * 2' })
  const few = await store(t, csvOf(['600.25', '1']), { options, shape })
  t.strictSame(few.types, { id: 'int', v: 'decimal 3 2', twice: 'decimal 4 2' })
  const many = await store(t, csvOf([...Array(10_000).fill('1.5'), '12345.125']), { options, shape })
  t.strictSame(many.types, { id: 'int', v: 'decimal 5 3', twice: 'decimal 33 5' })
})

t.test('JavaScript values are typed by their kinds', async (t) => {
  const row = { int: 1, float: 1, text: '1', at: new Date(0), nested: {}, mixed: 1 }
  const { types } = await store(t, [row, { ...row, float: 0.5, mixed: 'a' }])
  t.strictSame(types, { int: 'int', float: 'float', text: 'text', at: 'timestamp', nested: 'json', mixed: 'json' })
})

t.test('values that a function leaves alone are judged at their source', async (t) => {
  const shape = (rows) => rows.map((row) => ({ ...row, id: `#${row.id}` }))
  t.strictSame((await store(t, csvOf(['1', '2']), { shape })).types, { id: 'text', v: 'int' })
})

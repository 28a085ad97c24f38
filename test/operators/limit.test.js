import { flow } from 'millrace'
import { collect } from 'millrace/testing'
import t from 'tap'
import { workspace } from '../support/workspace.js'

const numbers = (cells) => `n\n${cells.join('\n')}\n`
const valuesOf = (rows) => rows.map(({ n }) => n).join()

t.test('it stops and closes an endless source', async (t) => {
  let closed = false
  async function* count() {
    try {
      for (let n = 0; ; n++) yield { n }
    } finally {
      closed = true
    }
  }
  t.equal(valuesOf(await flow().from(count()).filter('n % 2 = 1').limit(3).toArray()), '1,3,5')
  t.ok(closed)
  t.same(await flow().from(count()).limit(0).toArray(), [])
})

t.test('it makes an endless flow finite, so a file is replaced', async (t) => {
  const files = workspace(t, { 'out.csv': 'old\n' })
  await flow().from('generate:orders', { rate: 1000 }).select(['order_id']).limit(2).to(files.path('out.csv')).run()
  t.equal(files.read('out.csv'), 'order_id\n1\n2\n')
})

for (const chunkBytes of [1, 5, 1 << 20]) {
  t.test(`errors past it do not count, with chunks of ${chunkBytes}`, async (t) => {
    const files = workspace(t, { 'late.csv': numbers([1, 2, 'x', 4, '5,5']), 'both.csv': numbers([1, 'x', 3, 'y']) })
    const first = (name, count, options) => flow(options).from(files.path(name)).filter('n > 0').limit(count)
    t.equal(valuesOf(await first('late.csv', 2).toArray({ chunkBytes })), '1,2')
    await t.rejects(first('late.csv', 3).toArray({ chunkBytes }), /late\.csv:4/)
    const errors = collect()
    t.equal(valuesOf(await first('both.csv', 2, { errors }).toArray({ chunkBytes })), '1,3')
    t.same(
      errors.rows.map(({ record }) => record),
      ['x'],
    )
  })

  t.test(`a short branch does not starve a long one, with chunks of ${chunkBytes}`, async (t) => {
    const files = workspace(t, { 'in.csv': numbers([1, 2, 'x', 4]) })
    const all = flow().from(files.path('in.csv'))
    const [short, long] = [collect(), collect()]
    all.filter('n > 0').limit(1).to(short)
    await all.to(long).run({ chunkBytes })
    t.same([valuesOf(short.rows), valuesOf(long.rows)], ['1', '1,2,x,4'])
  })
}

t.test('a function above it is not called for the rest of a batch', async (t) => {
  let calls = 0
  const counted = (row) => ({ ...row, calls: ++calls })
  t.equal((await flow().from('generate:orders', { rows: 100_000 }).map(counted).limit(5).toArray()).length, 5)
  t.ok(calls < 20, `${calls} calls`)
})

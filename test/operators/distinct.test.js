import assert from 'node:assert/strict'
import fc from 'fast-check'
import { flow } from 'millrace'
import t from 'tap'
import { property } from '../data/property.js'
import { csvOf, numbersOf, ticks } from '../support/flows.js'
import { workspace } from '../support/workspace.js'
import { csv, jsonl, written } from './summary-support.js'

t.test('duplicates go to reject, and cells keep their spelling', async (t) => {
  const space = workspace(t)
  const rows = csv('k,v\n007,"a"\n7,b\n"007",c\n,d\n"",e\n').distinct('K')
  rows.reject.to(space.path('again.csv'))
  t.equal((await written(space, rows)).text, 'k,v\n007,"a"\n7,b\n,d\n')
  t.equal(space.read('again.csv'), 'k,v\n"007",c\n"",e\n')
})

t.test('a declared key is its value', async (t) => {
  t.equal(
    (
      await csv('k\n1.5\n1.50\n', { columns: { k: 'decimal' } })
        .distinct('k')
        .toArray()
    ).length,
    1,
  )
})

t.test('by default the key is the whole row', async (t) => {
  t.equal((await csv('a,b\nab,c\na,bc\nab,c\n').distinct().toArray()).length, 2)
  const lines = ['{"a":1,"b":2}', '{"a":2}', '{"b":2}', '{"b":2,"a":1.0}', '{"c":{"x":1}}', '{"a":2,"c":null}', '{}']
  for (const chunkBytes of [4, 1 << 20]) {
    const { text } = await written(workspace(t), jsonl(...lines).distinct(), 'out.jsonl', { chunkBytes })
    t.strictSame(text.trim().split('\n'), [lines[0], lines[1], lines[2], lines[4], lines[6]])
  }
})

property(
  t,
  'with size, a row is a duplicate only of the last rows that were passed',
  [
    fc.array(fc.nat(12), { maxLength: 200, size: 'max' }),
    fc.integer({ min: 1, max: 12 }),
    fc.constantFrom(5, 40, 9999),
  ],
  async (keys, size, chunkBytes) => {
    const expected = []
    for (const key of keys) if (!expected.slice(-size).includes(key)) expected.push(key)
    const rows = []
    const passed = csv(csvOf('n', keys)).distinct('n', { size })
    await passed.to((some) => void rows.push(...some)).run({ chunkBytes, threads: 1 })
    assert.deepEqual(numbersOf(rows), expected)
  },
  60,
)

t.test('an endless source needs size', async (t) => {
  const endless = () =>
    flow('test', { use: [ticks()] })
      .from('ticks:')
      .derive({ k: 'n DIV 2' })
  await t.rejects(endless().distinct('k').toArray(), { name: 'FlowError', message: /endless source[\s\S]*Set size/ })
  t.strictSame(numbersOf(await endless().distinct('k', { size: 2 }).limit(4).toArray()), [1, 2, 4, 6])
})

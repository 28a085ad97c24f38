import { flow } from 'millrace'
import t from 'tap'
import { workspace } from '../support/workspace.js'

const csv = () => flow().from(['id,Name,zip\n1,a,007\n2,b,010\n'], { format: 'csv' })
async function* piped(...rows) {
  yield* rows
}

t.test('select keeps columns in the order given, under their own names', async (t) => {
  const rows = await csv().select(['zip', 'name', '_line']).toArray()
  t.equal(JSON.stringify(rows), '[{"zip":"007","Name":"a","_line":2},{"zip":"010","Name":"b","_line":3}]')
  await t.rejects(csv().select(['zipp']).toArray(), /unknown column zipp[\s\S]*Did you mean zip/)
  await t.rejects(csv().select(['id', 'ID']).toArray(), /two columns would be called id/)
  await t.rejects(csv().select(['zip.code']).toArray(), /not nested/)
})

t.test('select reaches and lifts nested fields', async (t) => {
  const changes = [
    { op: 'c', after: { id: 1, at: { city: 'Oslo' } } },
    { op: 'd', after: null },
  ]
  t.strictSame(await flow().from(changes).select(['op', 'after.*']).toArray(), [
    { op: 'c', id: 1, at: { city: 'Oslo' } },
    { op: 'd' },
  ])
  t.strictSame(await flow().from(changes).select(['after.at.city']).toArray(), [{ city: 'Oslo' }, { city: null }])
  const clashing = flow().from([{ id: 1, after: { id: 2 } }])
  await t.rejects(clashing.select(['id', 'after.*']).toArray(), /two of the selected fields are called id/)
  await t.rejects(
    flow()
      .from([{ after: 3 }])
      .select(['after.*'])
      .toArray(),
    /only the fields of an object/,
  )
})

t.test('lifted JSON fields keep their digits', async (t) => {
  const files = workspace(t, { 'in.jsonl': '{"a":{"n":1.50,"long":0.12345678901234567890123,"s":"x"}}\n{"a":{}}\n' })
  await flow().from(files.path('in.jsonl')).select(['a.*']).to(files.path('out.jsonl')).run()
  t.equal(files.read('out.jsonl'), '{"n":1.50,"long":0.12345678901234567890123,"s":"x"}\n{}\n')
})

t.test('drop removes columns, and their names with them', async (t) => {
  t.strictSame(await csv().drop(['NAME', 'id']).toArray(), [{ zip: '007' }, { zip: '010' }])
  t.strictSame(
    await flow()
      .from(piped({ a: 1, b: 2 }, { c: 4 }))
      .drop('b')
      .toArray(),
    [{ a: 1 }, { c: 4 }],
  )
  await t.rejects(
    flow()
      .from(piped({ a: 1, b: 2 }))
      .drop('b')
      .filter('b = 2')
      .toArray(),
    /unknown column b/,
  )
  await t.rejects(csv().drop(['id', 'name', 'zip']).toArray(), /no column would be left/)
})

t.test('rename leaves columns in their places, and never overwrites one', async (t) => {
  const swapped = await csv().rename({ zip: 'id', id: 'zip', who: 'name' }).filter("who = 'b' AND id > 7").toArray()
  t.equal(JSON.stringify(swapped), '[{"zip":"2","who":"b","id":"010"}]')
  await t.rejects(csv().rename({ zip: 'id' }).toArray(), /there is a column zip already/)
  await t.rejects(csv().rename({ a: 'id', b: 'id' }).toArray(), /id is renamed twice/)
  const late = csv().map((row) => ({ ...row, key: 1 }))
  await t.rejects(late.rename({ key: 'id' }).toArray(), /has a field key already/)
})

for (const chunkBytes of [1, 1 << 20]) {
  t.test(`a name means one field of each record, the exact one first, with chunks of ${chunkBytes}`, async (t) => {
    const files = workspace(t, { 'in.jsonl': '{"e":1,"E":2}\n{"E":3}\n{"e":4}\n' })
    const rows = (change) => change(flow().from(files.path('in.jsonl'))).toArray({ chunkBytes })
    t.strictSame(await rows((all) => all.drop('e')), [{ E: 2 }, {}, {}])
    t.strictSame(await rows((all) => all.rename({ x: 'e' })), [{ x: 1, E: 2 }, { x: 3 }, { x: 4 }])
    t.strictSame(await rows((all) => all.derive({ e: 'e * 10' })), [{ e: 10, E: 2 }, { e: 30 }, { e: 40 }])
  })
}

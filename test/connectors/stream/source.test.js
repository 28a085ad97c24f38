import { createReadStream } from 'node:fs'
import { PassThrough, Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { flow } from 'millrace'
import { collect } from 'millrace/testing'
import t from 'tap'
import { failureOf, numbered, numbersOf } from '../../support/flows.js'
import { workspace } from '../../support/workspace.js'

const csv = { format: 'csv' }

function* generated(items) {
  yield* items
}
async function* awaited(items) {
  yield* items
}

const kinds = {
  'an array': (items) => items,
  'a set': (items) => new Set(items),
  'a generator': generated,
  'an async generator': awaited,
  'a Readable': (items) => Readable.from(items),
  'a web stream': (items) => Readable.toWeb(Readable.from(items)),
}
for (const [name, make] of Object.entries(kinds)) {
  t.test(`${name} gives objects, or with a format bytes`, async (t) => {
    t.strictSame(
      await flow()
        .from(make(numbered(3)))
        .toArray(),
      numbered(3),
    )
    t.strictSame(await flow().from(make([])).toArray(), [])
    t.strictSame(
      numbersOf(
        await flow()
          .from(make(['n\n1', Buffer.from('2\n'), '', '3']), csv)
          .toArray(),
      ),
      [12, 3],
    )
  })
  t.test(`a second run of ${name} never finds it silently empty`, async (t) => {
    const rows = flow().from(make(numbered(1)))
    await rows.toArray()
    if (/array|set/.test(name)) t.strictSame(await rows.toArray(), numbered(1))
    else t.match(await failureOf(rows.toArray()), { name: 'FlowError', message: /can be read only once/ })
  })
}

t.test('a Readable of bytes is CSV unless told', async (t) => {
  t.strictSame(await flow().from(new PassThrough().end('n\n1\n')).toArray(), [{ n: '1' }])
})

t.test('a buffer with a format is the whole input', async (t) => {
  t.strictSame(await flow().from(Buffer.from('n\n1\n'), csv).toArray(), [{ n: '1' }])
})

t.test('a producer may use one object or one buffer again and again', async (t) => {
  function* refilled(one, fill) {
    for (let n = 1; n <= 3; n++) yield fill(one, n)
  }
  const objects = () => refilled({}, (row, n) => Object.assign(row, { n }))
  const buffers = () => refilled(Buffer.alloc(2), (bytes, n) => bytes.fill(`${n}\n`))
  for (const wrap of [generated, awaited]) {
    t.strictSame(await flow().from(wrap(objects())).toArray(), numbered(3))
    t.strictSame(
      await flow()
        .from(wrap(buffers()), { ...csv, header: false, columns: { n: 'int' } })
        .toArray(),
      numbered(3),
    )
  }
})

t.test('what is not an object is a bad row, and null does not end the rows', async (t) => {
  const errors = collect()
  t.strictSame(
    await flow({ errors })
      .from(awaited([{ n: 1 }, null, 'text', { n: 2 }]))
      .toArray(),
    numbered(2),
  )
  t.match(errors.rows, [{ code: 'not_a_row', position: 2, record: 'null' }, { position: 3 }])
  t.match((await failureOf(flow().from(numbered(1), csv).toArray())).message, /Leave out format/)
  t.match((await failureOf(flow().from(['a.csv', 'b.csv']).toArray())).message, /only strings.*glob/s)
})

t.test('a stream that fails or is cut off is not taken for one that ended', async (t) => {
  for (const reason of [new Error('cable'), undefined]) {
    const [stream, space] = [new PassThrough(), workspace(t)]
    stream.write('n,m\n1,2\n')
    const cut = (row) => stream.destroy(reason) && row
    const error = await failureOf(flow().from(stream).map(cut).to(space.path('out.csv')).run())
    t.match(error, { name: 'RunError', message: reason ? /cable/ : /Premature close/ })
    t.strictSame(space.list(), [])
  }
})

t.test('a stream that fails before the run starts is reported by the run', async (t) => {
  const missing = () => createReadStream(workspace(t).path('missing.csv'))
  const rows = flow().from(missing(), { id: 'in' })
  await sleep(50)
  t.match((await failureOf(rows.toArray())).message, /ENOENT/)
  t.match((await failureOf(rows.toArray({ replace: { in: missing() } }))).message, /ENOENT/)
})

t.test('rows of a quiet pipe go on without waiting for more', async (t) => {
  const stream = new PassThrough()
  stream.write('n,m\n2,1\n')
  for await (const row of flow().from(stream).filter('n > m')) {
    t.strictSame(row, { n: '2', m: '1' })
    break
  }
  t.ok(stream.destroyed)
})

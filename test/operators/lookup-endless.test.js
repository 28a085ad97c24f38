import { EventEmitter, on } from 'node:events'
import { rmSync } from 'node:fs'
import { batchOfObjects, defineSource, flow } from 'millrace'
import t from 'tap'
import { failureOf, ticks, until } from '../support/flows.js'
import { startKafka } from '../support/kafka.js'
import { workspace } from '../support/workspace.js'

/** Endlessly looks up `id` 0, 1 and 2. `shows` waits until they get these names. */
function watch(t, reference, options, source = ticks()) {
  const stop = new AbortController()
  const [names, first] = [[], []]
  const rows = flow(undefined, { use: [source] })
    .from(source.name)
    .derive({ id: 'n % 3' })
  const run = rows
    .lookup(reference, { match: 'id', return: ['name'], ...options })
    .to((found) => {
      for (const { id, name } of found) {
        if (!(id in first)) first[id] = name
        names[id] = name
      }
    })
    .run({ signal: stop.signal })
  run.catch(() => {})
  t.teardown(() => stop.abort())
  const shows = (...wanted) => Promise.race([run, until(() => JSON.stringify(names) === JSON.stringify(wanted))])
  function end() {
    stop.abort()
    return run
  }
  return { run, first, shows, end }
}

/** The source `log`, which counts up, except that as a reference it gives `past` and then what is written. */
function changelog(past) {
  const written = new EventEmitter()
  const events = []
  const pieceOf = (rows) => ({
    batch: { ...batchOfObjects(rows, 'log'), tombstones: rows.every((row) => !('id' in row)) },
    position: 1,
  })
  function openReference() {
    let catchUp
    return {
      endless: true,
      caughtUp: new Promise((resolve) => {
        catchUp = resolve
      }),
      async *read(signal) {
        const later = on(written, 'rows', { signal })
        yield* past.map(pieceOf)
        catchUp()
        for await (const [rows] of later) yield pieceOf(rows)
      },
      commit: async () => events.push('commit'),
      close: () => events.push('close'),
    }
  }
  const open = (options, host) => (host.reference ? openReference() : ticks().open(options, host))
  return {
    source: defineSource({ ...ticks(), name: 'log', open }),
    events,
    write: (rows) => written.emit('rows', rows),
  }
}

const named = (_key, id, name) => ({ _key, id, name })

t.test('an endless reference is read to its end before rows move, and then followed', async (t) => {
  const { source, events, write } = changelog([
    [named('a', 0, 'old'), named('b', 1, 'gone'), named('a', 0, 'Ann')],
    [{ _key: 'b' }, { _key: 'unknown' }],
    [named('c', 2, 'Cy')],
  ])
  const { shows, first, end } = watch(t, 'log', {}, source)
  await shows('Ann', null, 'Cy')
  t.strictSame(first, ['Ann', null, 'Cy'])
  write([named('a', 1, 'moved')])
  await shows(null, 'moved', 'Cy')
  write([{ _key: 'c' }])
  await shows(null, 'moved', null)
  // Enough replaced rows for them to be cleared away, several times.
  for (let round = 0; round < 20; round++) write(Array.from({ length: 1000 }, (_, n) => named('c', 2, `${round}.${n}`)))
  await shows(null, 'moved', '19.999')
  write([{ _key: 'a' }, { _key: 'c' }])
  await shows(null, null, null)
  await end()
  t.same(events, ['close'])
})

t.test('an older row comes back into use when a later one with its key is deleted', async (t) => {
  const { source, write } = changelog([[named('a', 0, 'older'), named('b', 0, 'newer')]])
  const { shows, end } = watch(t, 'log', { onDuplicate: 'last' }, source)
  await shows('newer', null, null)
  write([{ _key: 'b' }])
  await shows('older', null, null)
  t.has(await end(), { status: 'done' })
})

t.test('a bad row or a repeated key that is written later fails the run', async (t) => {
  for (const [row, message] of [
    [named('b', 'x', ''), /column id: "x" is not a number/],
    [named('b', 0, ''), /id "0" is the key of another row too/],
  ]) {
    const { source, write } = changelog([[named('a', 0, 'Ann')]])
    const { shows, run } = watch(t, 'log', {}, source)
    await shows('Ann', null, null)
    write([row])
    t.match((await failureOf(run)).message, message)
  }
})

t.test('a file is read again when it changes, and kept while it is gone', async (t) => {
  const { path, write } = workspace(t, { 'ref.csv': 'id,name\n0,Ann\n' })
  const { shows, run } = watch(t, path('ref.csv'), { refresh: 20 })
  await shows('Ann', null, null)
  write('ref.csv', 'name,id\nBo,1\nCy,2\n')
  await shows(null, 'Bo', 'Cy')
  rmSync(path('ref.csv'))
  await new Promise((resolve) => setTimeout(resolve, 100))
  await shows(null, 'Bo', 'Cy')
  write('ref.csv', 'id,name\n1,Bo,Cy\n')
  t.match((await failureOf(run)).message, /ref\.csv:2: /)
})

t.test('a topic is a reference, in a finite flow and in an endless one', async (t) => {
  const kafka = await startKafka(t)
  if (!kafka) return
  const topic = await kafka.peer.createTopic('names', { partitions: 2 })
  const at = (name) => `kafka://${kafka.address}/${name}`
  const record = (id, name) => ({ key: `${id}`, value: name && JSON.stringify({ id, name }) })
  await kafka.peer.write(topic, [
    record(0, 'old'),
    record(1, 'gone'),
    record(0, 'Ann'),
    record(1, null),
    record(2, 'Cy'),
  ])

  const [input, output] = [await kafka.peer.createTopic('in'), await kafka.peer.createTopic('out')]
  await kafka.peer.write(
    input,
    [0, 1, 2].map((id) => ({ value: `{"id":${id}}` })),
  )
  await flow(input, { delivery: 'exactly-once' })
    .from(at(input), { stop: 'end' })
    .lookup(at(topic), { match: { id: '_key' }, return: ['name'] })
    .to(at(output))
    .run()
  t.same(
    (await kafka.peer.read(output)).map(({ value }) => JSON.parse(value).name),
    ['Ann', null, 'Cy'],
  )

  const { shows, first, end } = watch(t, at(topic))
  await shows('Ann', null, 'Cy')
  t.strictSame(first, ['Ann', null, 'Cy'])
  await kafka.peer.write(topic, [record(1, 'Bo'), record(2, null)])
  await shows('Ann', 'Bo', null)
  await end()
})

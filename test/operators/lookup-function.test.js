import { setTimeout as sleep } from 'node:timers/promises'
import { flow, RetryableError } from 'millrace'
import t from 'tap'
import { failureOf, never, numbered, stageOf, ticks } from '../support/flows.js'

const doubled = (keys) => keys.filter(({ n }) => n < 100).map(({ n }) => ({ n, twice: 2 * n }))
const twice = { id: 'twice', match: 'n', return: ['twice'] }

/** Sends each list of keys as a batch of its own, and gives the keys of each call. A number is a pause. */
async function callsFor(batches, options) {
  const calls = []
  const source = {
    ...ticks(),
    open: () => ({
      schema: { columns: [{ name: 'n', type: 'json' }] },
      async *read() {
        for (const batch of batches) {
          if (Array.isArray(batch)) yield { objects: batch.map((n) => ({ n })) }
          else await sleep(batch)
        }
      },
    }),
  }
  const fetch = async (keys) => calls.push(keys.map(({ n }) => n)) && doubled(keys).reverse()
  const rows = await flow(undefined, { use: [source] })
    .from('ticks')
    .lookup(fetch, { ...twice, ...options })
    .toArray()
  t.strictSame(
    rows,
    batches
      .filter(Array.isArray)
      .flat()
      .map((n) => ({ n, twice: n !== null && n < 100 ? 2 * n : null })),
  )
  return calls
}

const batches = [[1, 2, 1, null, 100], [2, 3, 100], [1]]
t.same(
  await callsFor(batches),
  [
    [1, 2, 100],
    [3, 100],
  ],
  'a partial cache asks again only for misses',
)
t.same(await callsFor(batches, { missTtl: '1h' }), [[1, 2, 100], [3]])
t.same(await callsFor(batches, { size: 2 }), [[1, 2, 100], [3, 100], [1]], 'the key that was used longest ago goes')
t.same(await callsFor(batches, { cache: 'full', batchSize: 2 }), [[1, 2], [100], [3]])
t.same(await callsFor(batches, { cache: 'none' }), [[1, 2, 100], [2, 3, 100], [1]])
t.same(await callsFor([[1], 300, [1]], { ttl: 10 }), [[1], [1]], 'a key expires')

t.test('a function that is down stalls the flow and then fails it, with nothing committed', async (t) => {
  const [events, errors, delivered] = [[], [], []]
  let attempts = 0
  async function fetch(keys) {
    if (keys.every(({ n }) => n < 4)) return doubled(keys)
    attempts++
    throw Object.assign(new Error('connect ECONNREFUSED'), { code: 'ECONNREFUSED' })
  }
  const rows = flow(undefined, { use: [ticks(events)], errors: (failed) => errors.push(...failed) }).from('ticks')
  // It lasts past the time of a checkpoint.
  const run = rows
    .lookup(fetch, { ...twice, retryFor: 1300 })
    .to((some) => delivered.push(...some))
    .run()
  t.match((await failureOf(run)).message, /an outage lasted more than 1.3 s: connect ECONNREFUSED/)
  t.ok(attempts > 3)
  t.same(errors, [])
  t.same(
    delivered.filter(({ n }) => n > 3),
    [],
  )
  t.same(
    events.filter(({ position }) => position > 3),
    [],
  )
})

t.test('an outage or a hang that passes loses nothing', async (t) => {
  const signals = []
  async function fetch(keys, { signal }) {
    if (signals.push(signal) === 1) throw new RetryableError('busy')
    return signals.length === 2 ? never() : doubled(keys)
  }
  const report = await flow()
    .from(numbered(3))
    .lookup(fetch, { ...twice, timeout: 20 })
    .to('discard')
    .run()
  t.same(
    signals.map(({ aborted }) => aborted),
    [false, true, false],
  )
  t.same(stageOf(report, 'twice').counts, { lookup_cache: { hit: 0, miss: 3 }, lookup_requests: { hit: 3, miss: 0 } })
})

t.test('a broken function fails the run, and blames no row', async (t) => {
  const messageFor = async (fetch, options) =>
    (
      await failureOf(
        flow(undefined, { errors: 'discard' })
          .from(numbered(2))
          .lookup(fetch, { ...twice, ...options })
          .toArray(),
      )
    ).message
  t.match(await messageFor(() => JSON.parse('{')), /the function threw/)
  t.match(await messageFor(() => new Map()), /must give an array of rows/)
  t.match(await messageFor(() => [{ twice: 2 }]), /a row with no n/)
  t.match(await messageFor((keys) => doubled([...keys, keys[0]])), /n "1" is the key of another row too/)
  t.match(await messageFor(doubled, { return: ['twise'] }), /Did you mean twice/)
  t.match(await messageFor(doubled, { return: undefined }), /List the columns to add in return/)
  t.match(await messageFor(doubled, { between: { n: ['low', 'high'] } }), /Declare low and high in columns/)
})

import { defineFunction, flow, RetryableError, RunError } from 'millrace'
import { collect } from 'millrace/testing'
import t from 'tap'
import { failureOf, numbered, numberedCsv, numbersOf, stageOf } from '../support/flows.js'
import { workspace } from '../support/workspace.js'

const messy = 'n,m\n1,1\nabc,2\n3\n"4",0\n5,5\n'
const fromCsv = (csv, options) => flow(options).from([csv], { format: 'csv', id: 'in' })
const positionsOf = ({ rows }) => rows.map(({ position }) => position)

function throwing(make) {
  return () => {
    throw make()
  }
}

t.test('an error row says where, what, and holds the record as it came', async (t) => {
  const errors = collect()
  t.strictSame(numbersOf(await fromCsv(messy, { errors }).filter('n / m > 0', { id: 'ratio' }).toArray()), [1, 5])
  t.strictSame(Object.keys(errors.rows[0]), ['stage', 'code', 'message', 'source', 'position', 'record'])
  t.hasStrict(errors.rows, [
    { stage: 'ratio', code: 'not_a_number', source: 'stream', position: 3, record: 'abc,2' },
    { stage: 'in', code: 'wrong_field_count', source: 'stream', position: 4, record: '3' },
    { stage: 'ratio', code: 'division_by_zero', source: 'stream', position: 5, record: '"4",0' },
  ])
})

t.test('the record is the original after a map too, and base64 if it is binary', async (t) => {
  const errors = collect()
  await fromCsv(Buffer.from('n\n0\n\xff\n', 'latin1'), { errors })
    .map(({ n }) => ({ m: n }))
    .filter('1 / m > 0')
    .toArray()
  t.strictSame(errors.rows.map(({ record }) => record).sort(), ['/w==', '0'])
})

t.test('an error port comes before the errors location, and its rows can be worked on', async (t) => {
  const errors = collect()
  const stage = fromCsv(messy, { errors }).filter('n / m > 0')
  stage.to('discard')
  t.match(await stage.error.filter("code = 'division_by_zero'").toArray(), { length: 1, 0: { position: 5 } })
  t.strictSame(positionsOf(errors), [4])
})

t.test('with neither, the run fails and names the stage, the place and the value', async (t) => {
  const error = await failureOf(fromCsv(messy).filter('n / m > 0', { id: 'ratio' }).toArray())
  t.type(error, RunError)
  t.match(error, { stage: 'ratio', message: /^stage "ratio": stream:3: .*"abc"/, report: { status: 'failed' } })
})

t.test('the first row that fails is the one reported, whichever stage it fails in', async (t) => {
  const space = workspace(t, { 'in.csv': `${numberedCsv(50)}1,2\n` })
  const [expression, code] = [
    (bad) => `1 / (n - ${bad}) < 5`,
    (bad) =>
      ({ n }) =>
        1n / BigInt(n - bad) < 5,
  ]
  for (const first of [expression, code]) {
    for (const second of [expression, code]) {
      for (const chunkBytes of [5, 1000]) {
        const rows = flow().from(space.path('in.csv')).filter(first(30)).filter(second(20), { id: 'second' })
        const error = await failureOf(rows.to('discard').run({ chunkBytes, threads: 1 }))
        t.match(error, { stage: 'second', message: /in.csv:21:/ }, `${first.name}, ${second.name}, ${chunkBytes}`)
      }
    }
  }
})

t.test('and whichever branch', async (t) => {
  const rows = fromCsv(numberedCsv(3000))
  rows.filter(({ n }) => 1n / BigInt(n - 30)).to('discard')
  const error = await failureOf(rows.filter('1 / (n - 20) > 0').to('discard').run())
  t.match(error.message, /stream:21:/)
})

t.test('one more than max fails the run', async (t) => {
  const run = (max) =>
    fromCsv(messy, { errors: { to: 'discard', max } })
      .filter('n / m > 0')
      .to('discard')
      .run()
  t.equal(stageOf(await run(3), 'errors').rowsIn, 3)
  t.match((await failureOf(run(2))).message, /stream:5: .*more than the 2 error rows/s)
})

t.test('a run with no bad rows replaces an old errors file with a header', async (t) => {
  const space = workspace(t, { 'errors.csv': 'old' })
  await fromCsv(numberedCsv(1), { errors: space.path('errors.csv') })
    .to('discard')
    .run()
  t.equal(space.read('errors.csv'), 'stage,code,message,source,position,record\n')
})

t.test('a cell is judged only where it is used, unless its type is declared', async (t) => {
  t.equal((await fromCsv('n,m\n1,x\n').filter('n = 1 OR m > 0').toArray()).length, 1)
  const declared = flow().from(['n,m\n1,x\n'], { format: 'csv', columns: { m: 'int' } })
  t.match((await failureOf(declared.to('discard').run())).message, /column m: "x"/)
})

const outages = {
  'a RetryableError': () => new RetryableError('down'),
  'a refused connection': () => Object.assign(new Error('down'), { code: 'ECONNREFUSED' }),
  'a time-out behind another error': () => new Error('down', { cause: new DOMException('slow', 'TimeoutError') }),
}
for (const [name, make] of Object.entries(outages)) {
  t.test(`${name} is retried in place, then fails the run, and is never a bad row`, async (t) => {
    const errors = collect()
    let calls = 0
    const flaky = (row) => (++calls === 2 ? throwing(make)() : row)
    t.strictSame(await flow({ errors }).from(numbered(3)).map(flaky).toArray(), numbered(3))
    const error = await failureOf(flow({ errors }).from(numbered(3)).filter(throwing(make), { retryFor: 20 }).toArray())
    t.match(error, { name: 'RunError', message: /an outage lasted more than 0.02 s: down/ })
    t.strictSame(errors.rows, [])
  })
}

t.test('a sink function gets the same rows again after an outage, and any other throw fails the run', async (t) => {
  const calls = []
  const flaky = async (rows) => calls.push(numbersOf(rows)) === 1 && Promise.reject(new RetryableError())
  await flow().from(numbered(2)).to(flaky).run()
  t.strictSame(calls, [
    [1, 2],
    [1, 2],
  ])
  const cause = new Error('mine')
  t.equal(
    (
      await failureOf(
        flow({ errors: 'discard' })
          .from(numbered(2))
          .to(throwing(() => cause))
          .run(),
      )
    ).cause,
    cause,
  )
})

const failsBetweenThousands = (n) => n % 1000 === 0 || throwing(() => 'a plain string')()
const alwaysFails = throwing(() => new Error('broken'))
const stages = {
  filter: (call) => (rows) => rows.filter(({ n }) => call(n)),
  expression: () => (rows) => rows.filter('F(n)'),
}
for (const [name, stage] of Object.entries(stages)) {
  t.test(`999 throws in a row from a function in a ${name} are bad rows, and 1,000 fail the run`, async (t) => {
    function run(call) {
      const use = [defineFunction({ name: 'F', parameters: ['int'], returns: 'bool', call })]
      return stage(call)(flow({ errors: 'discard', use }).from(numbered(3000)))
        .to('discard')
        .run()
    }
    t.equal(stageOf(await run(failsBetweenThousands), 'errors').rowsIn, 2997)
    t.match((await failureOf(run(alwaysFails))).message, /threw for 1000 rows in a row: broken/)
  })
}

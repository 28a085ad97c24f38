import { createRequire } from 'node:module'
import * as millrace from 'millrace'
import { collect } from 'millrace/testing'
import t from 'tap'
import { failureOf, numbered, numberedCsv, numbersOf } from '../support/flows.js'
import { workspace } from '../support/workspace.js'

const { flow, load } = millrace
const countsOf = ({ stages }) =>
  stages.map(({ id, verb, rowsIn, rowsOut, bytes }) => ({ id, verb, rowsIn, rowsOut, bytes }))
const idsOf = (built) => built.toJSON().flow.map(({ id }) => id)

t.test('the builder, a job file and the command line make the same plan', async (t) => {
  const space = workspace(t, {
    'in.csv': numberedCsv(5),
    'job.yaml': `flow:
      - { id: input, from: in.csv }
      - { id: filter, filter: n > 3 }
      - { id: output, to: yes.csv }
      - { id: rejects, input: filter.reject, to: no.csv }`,
  })
  const built = flow()
  const stage = built.from(space.path('in.csv'), { id: 'input' }).filter('n > 3', { id: 'filter' })
  stage.to(space.path('yes.csv'), { id: 'output' })
  stage.reject.to(space.path('no.csv'), { id: 'rejects' })
  const job = await load(space.path('job.yaml'))
  t.same(JSON.parse(JSON.stringify(built).replaceAll(`${space.folder}/`, '')), { version: 1, ...job.toJSON() })

  await space.millrace(['filter', 'n > 3', 'in.csv', '-o', 'yes.csv', '--reject', 'no.csv', '--report', 'report.json'])
  const wanted = countsOf(JSON.parse(space.read('report.json')))
  t.strictSame(countsOf(await built.run()), wanted)
  t.strictSame(countsOf(await job.run()), wanted)
})

t.test('toJSON gives a job file that does the same', async (t) => {
  const space = workspace(t, { 'in.csv': `${numberedCsv(9)}x\n` })
  const built = flow('all', { params: { least: 3 }, errors: { to: space.path('errors.csv'), max: 1 } })
  const source = built.from(space.path('in.csv'), { columns: { n: 'int' }, label: 'In', position: { x: 1, y: 2 } })
  const route = source.route([{ where: 'n >= :least', link: 'high' }, 'n = 1'], { once: true })
  route.link(1).to(space.path('one.csv'))
  route.link('high').union(route.reject).derive({ twice: 'n * 2' }).to(space.path('rest.csv'))
  const outputs = () => ['one.csv', 'rest.csv', 'errors.csv'].map(space.read)
  const wanted = [countsOf(await built.run()), outputs()]

  for (const name of ['one.csv', 'rest.csv', 'errors.csv']) space.write(name, 'old')
  const job = await load(space.write('job.json', JSON.stringify(built)))
  t.strictSame(job.toJSON(), built.toJSON())
  t.strictSame([countsOf(await job.run()), outputs()], wanted)
})

t.test('rows, functions and streams have no file form', async (t) => {
  const built = flow({ errors: process.stderr })
    .from([{ secret: 1 }])
    .map(function tidy(row) {
      return row
    })
    .to(collect())
  const stages = [
    { id: 'from', from: null },
    { id: 'map-tidy', map: null },
    { id: 'to', to: null },
  ]
  t.strictSame(built.toJSON(), { version: 1, errors: null, flow: stages })
})

t.test('inserting a stage renames no other', async (t) => {
  const source = () => flow().from('in/Orders.csv')
  t.strictSame(idsOf(source().filter('n > 1').to('-')), ['from-orders-csv', 'filter-n-1', 'to-stdout'])
  t.strictSame(idsOf(source().derive({ m: 'n' }).filter('n > 1').to('-')), [
    'from-orders-csv',
    'derive-m',
    'filter-n-1',
    'to-stdout',
  ])
})

t.test('the id of a source of rows does not depend on the rows', async (t) => {
  t.strictSame(idsOf(flow().from(['secret,b\n'], { format: 'csv' }).to('discard')), ['from', 'to-discard'])
  t.strictSame(idsOf(flow().from(numbered(200_000)).to('discard')), ['from', 'to-discard'])
})

t.test('every stage on a port gets every row', async (t) => {
  const [all, odd] = [collect(), collect()]
  const source = flow().from(numbered(3000))
  source.map((row) => Object.assign(row, { n: 0 })).to('discard')
  source.to(all)
  await source.filter('n % 2 = 1').to(odd).run()
  t.strictSame(all.rows, numbered(3000))
  t.equal(odd.rows.length, 1500)
})

t.test('a union lines columns up by name, and reads files in turn', async (t) => {
  const space = workspace(t, { 'a.csv': 'x,y\n1,2\n', 'b.csv': 'z,x\n3,4\n' })
  const both = flow()
  await both
    .from(space.path('a.csv'))
    .union(both.from(space.path('b.csv')))
    .to(space.path('out.csv'))
    .run()
  t.equal(space.read('out.csv'), 'x,y,z\n1,2,\n4,,3\n')
  t.throws(() => both.from([]).union(flow().from([])), /one flow/)
})

t.test('a flow can run again, with other parameters, and twice at once', async (t) => {
  const rows = flow({ params: { least: 3 } })
    .from(numbered(3))
    .filter('n >= :least')
  const runs = await Promise.all([rows.toArray(), rows.toArray({ params: { least: 2 } })])
  t.strictSame(runs.map(numbersOf), [[3], [2, 3]])
})

t.test('stage() reaches a stage by its id', async (t) => {
  const built = flow().from(numbered(3)).filter('n = 2', { id: 'two' }).to('discard')
  t.strictSame(numbersOf(await built.stage('two').reject.toArray()), [1, 3])
  t.throws(() => built.stage('three'), /no stage has the id "three"/)
})

t.test('replace swaps sources and sinks, and keeps declared types', async (t) => {
  const [out, errors] = [collect(), collect()]
  const built = flow({ errors: 'nowhere://errors' })
    .from('nowhere://in', { id: 'in', group: 'g', columns: { n: 'int' } })
    .to('nowhere://out', { id: 'out' })
  await built.run({ replace: { in: [{ n: '1' }, { n: 'x' }], out, errors } })
  t.strictSame(out.rows, [{ n: 1 }])
  t.match(errors.rows, { length: 1, 0: { stage: 'in', position: 2 } })
  t.match(await failureOf(built.run({ replace: { ou: out } })), { name: 'FlowError', message: /Did you mean out\?/ })
})

const refusals = [
  [/the flow has no sink/, (built) => built.from([])],
  [/"loose": its rows reach nothing/, (built) => built.from([], { id: 'loose' }) && built.from([]).to('discard')],
  [/the id "a" is taken/, (built) => built.from([], { id: 'a' }).to('discard', { id: 'a' })],
  [/may have only letters/, (built) => built.from([], { id: 'a.b' }).to('discard')],
  [/has no port reject/, (built) => built.from([]).reject.to('discard')],
  [/expected a location, a stream or an iterable/, (built) => built.from(5).to('discard')],
  [/no sink takes nowhere: locations/, (built) => built.from([]).to('nowhere://out')],
  [/unknown option thread\s+Did you mean threads/, (built) => built.from([]).to('discard'), { thread: 1 }],
  [/drainTimeout: expected milliseconds/, (built) => built.from([]).to('discard'), { drainTimeout: 'soon' }],
]
for (const [message, build, options] of refusals) {
  t.test(`refused: ${message.source}`, async (t) => {
    const built = flow()
    build(built)
    const error = await failureOf(built.run(options))
    t.type(error, millrace.FlowError)
    t.match(error.message, message)
  })
}

t.test('a call that cannot make a stage throws at once', async (t) => {
  const rows = flow().from([{ a: 1, b: 2 }])
  t.throws(() => rows.select('a', 'b'), /second argument of select is its options/)
  t.throws(() => rows.lookup(rows, { match: 'a' }), /cannot be one of its ports/)
})

t.test('check finds every fault at once, and writes nothing', async (t) => {
  const space = workspace(t, { 'in.csv': numberedCsv(1) })
  function build(...conditions) {
    const rows = flow().from(space.path('in.csv'))
    return conditions.map((condition, index) => rows.filter(condition).to(space.path(`out/${index}.csv`)))[0]
  }
  await build('n = 1', 'n = 2').check()
  t.match((await failureOf(build('a = 1', 'b = 2').check())).message, /unknown column a.*unknown column b/s)
  t.strictSame(space.list(), ['in.csv'])
})

t.test('require gives the same module', async (t) => {
  t.equal(createRequire(import.meta.url)('millrace').flow, flow)
  const space = workspace(t, {
    'main.cjs': `require('millrace').flow().from([{ a: 1 }]).to('-').run().then(() => console.log(typeof require('millrace/testing').collect))`,
  })
  t.same(await space.node(['main.cjs']), { stdout: 'a\n1\nfunction\n', stderr: '', status: 0 })
})

t.test('a flow and a job have the same file form', async (t) => {
  const between = { from: ['low', 'high'] }
  const stages = [{ from: 'in.csv' }, { lookup: [{ low: 1, high: 2 }], between }, { to: 'out.csv' }]
  const params = { big: 2n ** 60n }
  const built = flow({ params }).from('in.csv').lookup(stages[1].lookup, { between }).to('out.csv').toJSON()
  const described = millrace.job({ params, steps: [{ flow: stages }] }).toJSON()
  t.strictSame([built.params, described.params], Array(2).fill({ big: '1152921504606846976' }))
  t.strictSame(described.steps[0].flow[1], { lookup: null, between })
  t.strictSame(built.flow[1], { id: 'lookup', lookup: null, between })
})

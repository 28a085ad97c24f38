import { flow } from 'millrace'
import { collect } from 'millrace/testing'
import t from 'tap'
import { failureOf, numbered, numbersOf, stageOf } from '../support/flows.js'

const [even, triple] = ['n % 2 = 0', 'n % 3 = 0']

/** The numbers from 1 to 7 that leave by each of some ports. */
async function routed(ports, clauses, options) {
  const numbers = flow({ errors: 'discard' })
  const stage = numbers.from(numbered(7)).route(clauses, options)
  const sinks = ports.map(() => collect())
  for (const [index, port] of ports.entries()) stage.link(port).to(sinks[index])
  await numbers.run()
  return sinks.map(({ rows }) => numbersOf(rows))
}

async function withLinks(clauses, options) {
  const rows = await flow().from(numbered(7)).route(clauses, options).derive({ link: '_link' }).toArray()
  return rows.map(({ n, link }) => `${n}:${link}`).join(' ')
}

t.test('a row goes down every link that it matches, and to reject if there is none', async (t) => {
  t.strictSame(await routed([0, 1, 'reject'], [even, triple]), [
    [2, 4, 6],
    [3, 6],
    [1, 5, 7],
  ])
})

t.test('with once, it goes down that of the first clause', async (t) => {
  t.strictSame(await routed([0, 1], [even, triple], { once: true }), [[2, 4, 6], [3]])
  t.equal(await withLinks([{ where: even, link: 5 }, triple], { once: true }), '2:5 3:1 4:5 6:5')
})

t.test('clauses that share a link send a row once', async (t) => {
  t.strictSame(await routed([0], [even, { where: triple, link: 0 }]), [[2, 3, 4, 6]])
})

t.test('out has the rows in their order, and the copies of one in link order', async (t) => {
  t.equal(await withLinks([even, triple]), '2:0 3:1 4:0 6:0 6:1')
  t.equal(
    await withLinks([
      { where: even, link: 10 },
      { where: triple, link: 9 },
    ]),
    '2:10 3:9 4:10 6:9 6:10',
  )
  t.equal(
    await withLinks([
      { where: even, link: 'z' },
      { where: triple, link: 'a' },
    ]),
    '2:z 3:a 4:z 6:z 6:a',
  )
})

t.test('_link can be read on a link too, and is no column until derived', async (t) => {
  const stage = flow().from(numbered(2)).route([even])
  t.strictSame(await stage.toArray(), [{ n: 2 }])
  t.strictSame(await stage.link(0).filter('_link = 0').toArray(), [{ n: 2 }])
})

t.test('a row that fails a later clause goes down no link, unless once has spared it that clause', async (t) => {
  const [clauses, ports] = [
    [even, '1 / (n - 4) > 0'],
    [0, 1, 'reject'],
  ]
  t.strictSame(await routed(ports, clauses), [
    [2, 6],
    [5, 6, 7],
    [1, 3],
  ])
  t.strictSame(await routed(ports, clauses, { once: true }), [
    [2, 4, 6],
    [5, 7],
    [1, 3],
  ])
})

t.test('a last clause may be a plain true, as YAML gives it', async (t) => {
  t.strictSame(await routed([0, 'rest'], [even, { where: true, link: 'rest' }], { once: true }), [
    [2, 4, 6],
    [1, 3, 5, 7],
  ])
})

t.test('nullOrder holds for every clause', async (t) => {
  const stage = flow()
    .from([{ x: 1 }, { x: null }])
    .route(['x < 0', 'x > 5'], { nullOrder: 'last' })
  t.strictSame(await stage.derive({ link: '_link' }).toArray(), [{ x: null, link: 1 }])
})

t.test('the report counts every link', async (t) => {
  const report = await flow().from(numbered(7)).route([even, triple], { id: 'r' }).to('discard').run()
  t.strictSame(stageOf(report, 'r').rowsOut, { 0: 3, 1: 2, out: 5, reject: 3, error: 0 })
  t.strictSame(stageOf(report, 'r').dropped, { reject: 3 })
})

t.test('links are checked before the run', async (t) => {
  t.match(await failureOf(routed([0], [even, triple])), { name: 'FlowError', message: /link 1 reaches nothing/ })
  t.match(await failureOf(routed([0, 2], [even])), { message: /has no port 2/ })
  t.match(await failureOf(routed([0], [{ where: even, link: 'reject' }])), { message: /route.0.link: expected a/ })
  t.match(await failureOf(routed(['01'], [{ where: even, link: '01' }])), { name: 'FlowError' }, '_link would be 1')
  t.match(await failureOf(routed([0], [])), { name: 'FlowError' })
})

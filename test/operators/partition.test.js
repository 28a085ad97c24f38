import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import fc from 'fast-check'
import { flow } from 'millrace'
import t from 'tap'
import { endless, filesIn, refusalOf, runs } from '../connectors/outputs/support.js'
import { jars, java, maven } from '../support/maven.js'
import { needs } from '../support/needs.js'
import { workspace } from '../support/workspace.js'

const csv = (t, text, options) => flow().from(workspace(t, { 'in.csv': text }).path('in.csv'), options)
const keyed = (t, keys, options) => csv(t, `k,pad\n${keys.map((key) => `${key},x\n`).join('')}`, options)

async function linksOf(rows, options, key = 'k') {
  const linked = await rows.partition(key, options).derive({ link: '_link' }).toArray()
  return linked.map(({ link }) => link)
}

t.test('the hash is that of Kafka’s Java client, from any format', async (t) => {
  if (!needs(t, java, maven)) return
  const texts = fc.oneof(fc.string({ unit: 'grapheme' }), fc.string({ maxLength: 40 }), fc.integer().map(String))
  const keys = ['', 'say "hi"\n', ...fc.sample(texts, { seed: 3, numRuns: runs(2000) })]
  const program = fileURLToPath(new URL('../connectors/outputs/Partitions.java', import.meta.url))
  const path = await jars('kafka-clients', ['org.apache.kafka:kafka-clients:4.4.0', 'org.slf4j:slf4j-nop:1.7.36'])
  const input = keys.map((key) => `${Buffer.from(key).toString('hex')}\n`).join('')
  const printed = execFileSync('java', ['-cp', path, program, '997'], { input, encoding: 'utf8' })
  const expected = printed.trim().split('\n').map(Number)

  const records = keys.map((k) => ({ k }))
  const jsonl = workspace(t).write('in.jsonl', records.map((record) => JSON.stringify(record)).join('\n'))
  const quoted = keys.map((key) => `"${key.replaceAll('"', '""')}"`)
  for (const rows of [flow().from(records), flow().from(jsonl), keyed(t, quoted)]) {
    t.strictSame(await linksOf(rows, { count: 997 }), expected)
  }
})

t.test('equal keys share a link', async (t) => {
  const linksOfValues = (values) => linksOf(flow().from(values.map((k) => ({ k }))), { count: 101 })
  t.strictSame(await linksOfValues([42, 42n, null]), await linksOfValues(['42', '42', '']))
  const pairs = Array.from({ length: 200 }, (_, n) => ({ a: n % 10, b: (n % 100) - (n % 10) }))
  const links = await linksOf(flow().from(pairs), { count: 4 }, ['a', 'b'])
  t.strictSame([links.slice(0, 100), new Set(links).size], [links.slice(100), 4])
})

t.test('modulus is never negative, and exact for 64 bits', async (t) => {
  const keys = ['7', '-1', '-10', '', '9223372036854775807', '-9223372036854775807']
  t.strictSame(await linksOf(keyed(t, keys), { count: 5, method: 'modulus' }), [2, 4, 0, 0, 2, 3])

  const stage = keyed(t, ['1', '1.5', 'abc', '2']).partition('k', { id: 'p', count: 2, method: 'modulus' })
  stage.error.to('discard')
  const { stages } = await stage.to('discard').run()
  t.match(
    stages.find(({ id }) => id === 'p'),
    { rowsIn: 4, rowsOut: { 0: 1, 1: 1, out: 2, error: 2 } },
  )
})

t.test('range starts a link at each bound, and puts null first', async (t) => {
  const range = (keys, bounds) => linksOf(keyed(t, keys), { count: bounds.length + 1, method: 'range', bounds })
  t.strictSame(await range(['9', '10', '99.9', '100', '', '-6', '-5'], [-5, 10, 100]), [1, 2, 2, 3, 0, 0, 1])
  t.strictSame(await range(['a', "o'k", 'z'], ["o'k", 'p']), [0, 1, 2])
  t.strictSame(await range(['31/12/2024', '01/01/2025'], ['2025-01-01']), [0, 1])
  t.strictSame(await range(['1'], []), [0])
})

t.test('range with no bounds cuts the first rows into equal ranges', async (t) => {
  const numbers = Array.from({ length: 12_000 }, (_, n) => (n * 7919) % 12_000)
  const day = (n) => new Date(n * 86_400_000)
  const kinds = {
    'untyped numbers': () => keyed(t, numbers),
    'untyped dates': () =>
      keyed(
        t,
        numbers.map((n) => day(n).toISOString().slice(0, 10)),
      ),
    text: () =>
      keyed(
        t,
        numbers.map((n) => `k${String(n).padStart(5, '0')}`),
      ),
    decimals: () =>
      keyed(
        t,
        numbers.map((n) => n / 100),
        { columns: { k: 'decimal' } },
      ),
    'JavaScript numbers': () => flow().from(numbers.map((k) => ({ k }))),
    'JavaScript dates': () => flow().from(numbers.map((n) => ({ k: day(n) }))),
  }
  for (const [kind, rows] of Object.entries(kinds)) {
    const links = await linksOf(rows(), { count: 4, method: 'range' })
    const byKey = []
    for (const [at, link] of links.entries()) byKey[numbers[at]] = link
    const isEven = [0, 1, 2, 3].every((link) => Math.abs(links.filter((each) => each === link).length - 3000) < 100)
    t.ok(links.length === 12_000 && isEven && byKey.every((link, at) => at === 0 || link >= byKey[at - 1]), kind)
  }
  t.strictSame(await linksOf(keyed(t, ['', '']), { count: 3, method: 'range' }), [0, 0])
  t.strictSame(await linksOf(keyed(t, ['3', '1', '20']), { count: 3, method: 'range' }), [1, 0, 2])
})

t.test('entire sends each row down every link', async (t) => {
  const rows = await keyed(t, ['a', 'b'])
    .partition(null, { count: 2, method: 'entire' })
    .derive({ k: 'k || _link' })
    .toArray()
  t.strictSame(
    rows.map(({ k }) => k),
    ['a0', 'a1', 'b0', 'b1'],
  )
})

t.test('every row takes its link, in order, on any number of threads', async (t) => {
  const numbers = Array.from({ length: 100_000 }, (_, n) => n)
  const lineOf = (n) => `${n},${'x'.repeat(90)}\n`
  const space = workspace(t, { 'in.csv': `k,pad\n${numbers.map(lineOf).join('')}` })
  const methods = {
    roundRobin: [{}, (n) => n % 3],
    modulus: [{}, (n) => n % 3],
    range: [{ bounds: [10, 70_000] }, (n) => (n >= 10) + (n >= 70_000)],
  }
  for (const threads of [1, 3]) {
    const rows = flow().from(space.path('in.csv'))
    for (const [method, [options]] of Object.entries(methods)) {
      rows.partition('k', { count: 3, method, ...options }).to(space.path(`${method}/{_link}.csv`))
    }
    await rows.to('discard').run({ threads })
    for (const [method, [, linkOf]] of Object.entries(methods)) {
      const textOf = (link) =>
        `k,pad\n${numbers
          .filter((n) => linkOf(n) === link)
          .map(lineOf)
          .join('')}`
      const texts = Object.values(filesIn(space.path(method)))
      t.ok(texts.length === 3 && texts.every((text, link) => text === textOf(link)), `${method} on ${threads}`)
    }
  }
})

t.test('options that cannot work are refused', async (t) => {
  const refusals = [
    [null, { count: 2 }, /hash needs a key/],
    ['nope', { count: 2 }, /unknown column nope/],
    ['k', { count: 0 }, /count/],
    ['k', { count: 1e9 }, /count/],
    [['k', 'pad'], { count: 2, method: 'modulus' }, /one key column/],
    ['k', { count: 2, bounds: [1] }, /hash takes no bounds/],
    ['k', { count: 3, method: 'range', bounds: [1] }, /needs 2 in bounds/],
    ['k', { count: 3, method: 'range', bounds: [10, 9] }, /9 is not clearly above/],
    ['k', { count: 3, method: 'range', bounds: ['10', '9'] }, /'9' is not clearly above/],
    ['k', { count: 3, method: 'range', bounds: ['Apr 1 2025', 'Mar 1 2024'] }, /not clearly above/],
    ['k', { count: 3, method: 'range', bounds: ['01/05/2025', '02/03/2024'] }, /not clearly above/],
  ]
  for (const [key, options, message] of refusals) {
    t.match(await refusalOf(linksOf(keyed(t, ['1']), options, key)), { name: 'FlowError', message })
  }
  t.match(await refusalOf(linksOf(endless(['k\n']), { count: 2, method: 'range' })), { message: /Give bounds/ })
  const half = keyed(t, ['1']).partition('k', { count: 2 }).link(0).to('discard')
  t.match(await refusalOf(half.run()), { message: /link 1 reaches nothing/ })
})

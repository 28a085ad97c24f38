import { spawnSync } from 'node:child_process'
import { chmodSync, existsSync, linkSync, readdirSync, statSync, symlinkSync } from 'node:fs'
import fc from 'fast-check'
import { defineFormat, flow } from 'millrace'
import t from 'tap'
import { cli, workspace } from '../../support/workspace.js'
import { endless, filesIn, refusalOf, runs } from './support.js'

const rowsIn = (path) => flow().from(path).toArray()
const from = (t, text, files) => {
  const space = workspace(t, { 'in.csv': text, ...files })
  return { space, rows: flow().from(space.path('in.csv'), { id: 'in' }), out: () => filesIn(space.path('out')) }
}

t.test('every format gives each value a whole file', async (t) => {
  const lines = Array.from({ length: 30_000 }, (_, n) => `${'abc'[((n * n) % 7) % 3]},${n},${'x'.repeat(40)}\n`)
  const space = workspace(t, { 'in.csv': `k,n,pad\n${lines.join('')}` })
  for (const extension of ['csv', 'tsv.gz', 'jsonl', 'json', 'json.gz', 'avro']) {
    const all = flow().from(space.path('in.csv'))
    all.to(space.path(`${extension}/{K}.${extension}`))
    for (const k of 'abc') all.filter(`k = '${k}'`).to(space.path(`${extension}-plain/${k}.${extension}`))
    await all.to('discard').run({ threads: 2 })
    const [split, plain] = [extension, `${extension}-plain`].map((folder) => filesIn(space.path(folder)))
    t.ok(JSON.stringify(split) === JSON.stringify(plain), extension)
  }
})

t.test('an encoder that keeps state has one of its own for each file', async (t) => {
  const counted = defineFormat({
    name: 'counted',
    summary: 'Only the number of rows, at the end.',
    text: true,
    writing: {
      options: (z) => z.strictObject({}),
      bind() {
        let count = 0
        async function encode({ rows }) {
          count += rows.length
          return new Uint8Array(0)
        }
        return { parallel: false, encode, tail: () => Buffer.from(`${count} rows`) }
      },
    },
  })
  const space = workspace(t, { 'in.csv': 'k\na\nb\na\n' })
  await flow({ use: [counted] })
    .from(space.path('in.csv'))
    .to(space.path('out/{k}.counted'))
    .run()
  t.strictSame(filesIn(space.path('out')), { 'a.counted': '2 rows', 'b.counted': '1 rows' })
})

t.test('values are spelled as they always will be', async (t) => {
  const long = 'é'.repeat(300)
  const spellings = [
    ['EU', 'EU'],
    ['eu', /^eu~[0-9a-f]{24}$/],
    ['New York', 'New York'],
    ['Zoë', 'Zoë'],
    ['Zoe\u0308', /^Zoe\u0308~/],
    [null, '%null'],
    ['', '%empty'],
    ['%null', '%25null'],
    ['..', '%2E%2E'],
    ['../up', '%2E.%2Fup'],
    ['a\\b:c\0\n', 'a%5Cb%3Ac%00%0A'],
    ['NUL', '%4EUL'],
    ['a ', 'a%20'],
    ['a.gz', 'a%2Egz'],
    ['EU-20270102T030405006Z', 'EU-20270102%54030405006Z'],
    [`${long}1`, /^é{95}~[0-9a-f]{24}$/],
    [`${long}2`, /^é{95}~[0-9a-f]{24}$/],
    [Buffer.from([0xff, 0x41]), '%FF%41'],
    [1.5, '1.5'],
    [true, 'true'],
  ]
  const space = workspace(t)
  const rows = spellings.map(([k], n) => ({ k, n }))
  await flow().from(rows).to(space.path('out/{k}.csv')).run()
  const files = Object.entries(filesIn(space.path('out')))
  t.equal(files.length, spellings.length)
  for (const [name, text] of files) {
    const [, expected] = spellings[text.match(/(\d+)\n$/)[1]]
    t[typeof expected === 'string' ? 'equal' : 'match'](name.slice(0, -4), expected)
  }
})

t.test('whatever the values, each has a file of its own inside the folder', async (t) => {
  const bits = [...'aAßé./\\-_~% \0', 'SS', '..', 'e\u0301', '%2D', '%null', 'con', '.gz', 'x'.repeat(130)]
  const value = fc.option(fc.array(fc.constantFrom(...bits), { maxLength: 3 }).map((parts) => parts.join('')))
  const templates = fc.constantFrom('{a}-{b}.jsonl', '{a}/{b}.jsonl', '{a}.{b}/x.jsonl', '.{a}/.{b}')
  const property = fc.asyncProperty(
    fc.array(fc.record({ a: value, b: value }), { minLength: 40, maxLength: 80 }),
    templates,
    async (rows, template) => {
      const space = workspace(t)
      await flow()
        .from(rows)
        .to(space.path(`x/out/${template}`), { format: 'jsonl' })
        .run()
      const files = filesIn(space.path('x'))
      const expected = new Map()
      for (const { a, b } of rows) {
        const line = `${JSON.stringify({ a, b })}\n`
        expected.set(line, (expected.get(line) ?? '') + line)
      }
      t.strictSame(Object.values(files).sort(), [...expected.values()].sort())
      const folded = new Set(Object.keys(files).map((name) => name.normalize().toUpperCase()))
      const depth = 1 + template.split('/').length
      return folded.size === expected.size && [...folded].every((name) => name.split('/').length === depth)
    },
  )
  await fc.assert(property, { seed: 11, numRuns: runs(15) })
})

t.test('{_link} writes every link, the empty ones too', async (t) => {
  const { space, rows, out } = from(t, 'n\n1\n2\n')
  const routed = rows.route([{ where: 'n > 0', link: 'all' }, 'n = 2', { where: 'n > 5', link: 'none' }])
  routed.to(space.path('out/{_link}.csv'))
  routed.link('none').union(routed.link(1)).to(space.path('out/some/{_link}.csv'))
  await rows
    .filter('n > 9')
    .partition('n', { count: 2 })
    .derive({ m: 'n' })
    .to(space.path('out/p{_link}.json.gz'))
    .run()
  const { 'p0.json.gz': first, 'p1.json.gz': second, ...others } = out()
  t.strictSame([JSON.parse(first), JSON.parse(second)], [[], []])
  const expected = { '1.csv': 'n\n2\n', 'all.csv': 'n\n1\n2\n', 'none.csv': 'n\n' }
  t.strictSame(others, { ...expected, 'some/1.csv': 'n\n2\n', 'some/none.csv': 'n\n' })
})

t.test('a run that fails publishes nothing, and one that succeeds keeps modes and other files', async (t) => {
  const lines = Array.from({ length: 40_000 }, (_, n) => `${'ab'[n % 2]},1,${'x'.repeat(50)}\n`).join('')
  const old = { 'out/a/o.csv': 'old', 'out/z/o.csv': 'other' }
  const { space, rows, out } = from(t, `k,n,pad\n${lines}c,0,\n`, old)
  chmodSync(space.path('out/a/o.csv'), 0o640)
  t.match(await refusalOf(rows.derive({ n: '1 / n' }).to(space.path('out/{k}/o.csv')).run()), { message: /zero/ })
  t.strictSame([out(), readdirSync(space.path('out'))], [{ 'a/o.csv': 'old', 'z/o.csv': 'other' }, ['a', 'z']])

  await flow().from(space.path('in.csv')).to(space.path('out/{k}/o.csv')).run()
  t.strictSame(Object.keys(out()), ['a/o.csv', 'b/o.csv', 'c/o.csv', 'z/o.csv'])
  t.equal(statSync(space.path('out/a/o.csv')).mode & 0o777, 0o640)
})

t.test('a file that the flow reads or writes elsewhere is never taken', async (t) => {
  const text = 'k\nfine\nin\n'
  const clashes = {
    'its input': [/in\.csv is also read by "in"/, ({ space, rows }) => rows.to(space.path('{k}.csv'))],
    'a file of a glob': [/also read/, ({ space }) => flow().from(space.path('i*.csv')).to(space.path('{k}.csv'))],
    'a hard link': [/also read/, ({ space, rows }) => rows.to(space.path('hard-{k}.csv'))],
    'a linked folder': [/also read/, ({ space, rows }) => rows.to(space.path('here/{k}.csv'))],
    'a plain output': [
      /also written by "one"/,
      ({ space, rows }) => rows.to(space.path('out/in.csv'), { id: 'one' }) && rows.to(space.path('out/{k}.csv')),
    ],
    'another split': [
      /also written as/,
      ({ space, rows }) => rows.to(space.path('out/{k}.csv')) && rows.to(space.path('out/{K}.csv')),
    ],
  }
  for (const [name, [message, build]] of Object.entries(clashes)) {
    const given = from(t, text)
    linkSync(given.space.path('in.csv'), given.space.path('hard-in.csv'))
    symlinkSync('.', given.space.path('here'))
    t.match(await refusalOf(build(given).run()), { message }, name)
    t.strictSame([given.space.read('in.csv'), given.out()], [text, {}])
    t.notOk(given.space.list().some((name) => /fine|tmp/.test(name)))
  }
  const space = workspace(t, { 'p1.csv': text })
  const links = flow().from(space.path('p1.csv')).partition('k', { count: 2 }).to(space.path('p{_link}.csv'))
  t.match(await refusalOf(links.run()), { name: 'FlowError', message: /also read/ }, 'links are known beforehand')
})

t.test('paths that cannot work are refused', async (t) => {
  const refusals = {
    '{regoin}.csv': /unknown column regoin.*region/s,
    '{_link}.csv': /unknown column _link/,
    '{region}{n}.csv': /run together/,
    '{region}/../x.csv': /does not name a file for each value/,
    '{region}/': /does not name a file/,
    '{region.csv': /braces/,
    '{}.csv': /braces/,
  }
  for (const [path, message] of Object.entries(refusals)) {
    const { space, rows } = from(t, 'region,n\nEU,1\n')
    t.match(await refusalOf(rows.to(`${space.folder}/out/${path}`).run()), { name: 'FlowError', message }, path)
  }
  const { space, rows } = from(t, 'n\n1\n2\n3\n')
  t.match(await refusalOf(rows.to(space.path('out/{n}.csv'), { maxFiles: 2 }).run()), { message: /more than 2 files/ })
  t.notOk(existsSync(space.path('out')))
})

t.test('there can be more values than file handles', { skip: process.platform === 'win32' }, async (t) => {
  const lines = Array.from({ length: 3000 }, (_, n) => `${n % 1000},${n}\n`)
  const space = workspace(t, { 'in.csv': `k,n\n${lines.join('')}` })
  const limited = ['-c', 'ulimit -n 256 && exec "$@"', 'sh', process.execPath, cli, 'convert', 'in.csv', 'out/{k}.csv']
  t.equal(spawnSync('sh', limited, { cwd: space.folder, env: { ...process.env, NODE_OPTIONS: '' } }).status, 0)
  const files = Object.entries(filesIn(space.path('out')))
  const textOf = (k) => `k,n\n${k},${k}\n${k},${k + 1000}\n${k},${k + 2000}\n`
  t.equal(files.filter(([name, text]) => text === textOf(Number.parseInt(name, 10))).length, 1000)
})

t.test('among many values, records keep their text and a bad row keeps its place', async (t) => {
  const lineOf = (n) => `{"k": ${n % 200}, "v": ${n === 333 ? '"bad"' : n}}\n`
  const space = workspace(t, { 'in.jsonl': Array.from({ length: 400 }, (_, n) => lineOf(n)).join('') })
  const schema = { type: 'record', name: 'R', fields: ['k', 'v'].map((name) => ({ name, type: 'long' })) }
  const rows = flow({ errors: space.path('errors.jsonl') }).from(space.path('in.jsonl'))
  rows.to(space.path('out/{k}.avro'), { schema })
  await rows.to(space.path('out/{k}.jsonl')).run()
  t.match(await rowsIn(space.path('errors.jsonl')), { length: 1, 0: { position: 334 } })
  t.strictSame(await rowsIn(space.path('out/133.avro')), [{ k: 133, v: 133 }])
  t.ok([...Array(200).keys()].every((k) => space.read(`out/${k}.jsonl`) === lineOf(k) + lineOf(k + 200)))
})

t.test('among many values, rows with quotes and line ends stay whole, and one that fails is left out', async (t) => {
  const notes = ['plain', 'two\nlines', 'a "quote"\n', '', '"', 'x,\r\ny']
  const all = Array.from({ length: 900 }, (_, n) => ({
    k: `${n % 150}`,
    note: n === 333 ? '\ud800' : (notes[n % 7] ?? '\n'),
  }))
  const space = workspace(t)
  const rows = flow({ errors: space.path('errors.jsonl') }).from(all)
  rows.to(space.path('out/{k}.csv'))
  await rows.to(space.path('out/{k}.jsonl')).run()
  t.match(await rowsIn(space.path('errors.jsonl')), { length: 1, 0: { code: 'unwritable', position: 334 } })
  const byName = all.toSorted((a, b) => (`${a.k}.` < `${b.k}.` ? -1 : +(a.k !== b.k)))
  t.strictSame(await rowsIn(space.path('out/*.jsonl')), byName)
  t.strictSame(
    await rowsIn(space.path('out/*.csv')),
    byName.filter((row) => row !== all[333]),
  )
})

t.test('an endless flow adds to the file of each value, whatever order they come in next time', async (t) => {
  const space = workspace(t)
  for (const text of ['k,n\nEU,1\neu,2\n', 'k,n\neu,3\nUK,4\nEU,5\n']) {
    await endless([text]).to(space.path('out/{instance}/{k}.csv.gz')).run()
  }
  const files = filesIn(space.path('out'))
  t.match(Object.keys(files), ['0/EU.csv.gz', '0/UK.csv.gz', /^0\/eu~\w+\.csv\.gz$/])
  t.strictSame(Object.values(files), ['k,n\nEU,1\nEU,5\n', 'k,n\nUK,4\n', 'k,n\neu,2\neu,3\n'])
  t.equal((await rowsIn(space.path('out/0/*.gz'))).length, 5)

  await endless(['k\n']).partition('k', { count: 2 }).to(space.path('links/{_link}.csv')).run()
  t.strictSame(filesIn(space.path('links')), { '0.csv': 'k\n', '1.csv': 'k\n' })
})

t.test('records that bring their own fields are split too, and none make no file', async (t) => {
  const space = workspace(t, { 'in.jsonl': '{"k":"a","n":1}\n{"n":2}\n{"k":"a","m":3}\n' })
  await flow().from(space.path('in.jsonl')).to(space.path('out/{k}.csv')).run()
  await flow().from([]).to(space.path('out/{k}.csv')).run()
  t.strictSame(filesIn(space.path('out')), { '%null.csv': 'k,n,m\n,2,\n', 'a.csv': 'k,n,m\na,1,\na,,3\n' })
})

import { execFileSync } from 'node:child_process'
import { chmodSync, linkSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { gunzipSync } from 'node:zlib'
import { flow } from 'millrace'
import t from 'tap'
import { failureOf, numbered, numberedCsv } from '../../support/flows.js'
import { workspace } from '../../support/workspace.js'

const write = (path, count = 2, options) => flow().from(numbered(count)).to(path).run(options)
const modeOf = (path) => statSync(path).mode & 0o777

t.test('folders are made, and the extension picks the format and gzip', async (t) => {
  const space = workspace(t)
  await flow()
    .from([{ a: 1, b: 2 }])
    .to(space.path('x/y/out.tsv.gz'))
    .run()
  t.equal(String(gunzipSync(readFileSync(space.path('x/y/out.tsv.gz')))), 'a\tb\n1\t2\n')
  t.strictSame(readdirSync(space.path('x/y')), ['out.tsv.gz'])
})

t.test('until the run ends, the old file stands, and the new one is private beside it', async (t) => {
  const space = workspace(t, { 'out.csv': 'old' })
  let during
  function look(row) {
    const others = space.list().filter((name) => name !== 'out.csv')
    during = [space.read('out.csv'), ...others.map((name) => modeOf(space.path(name)))]
    return row
  }
  await flow().from(numbered(1)).map(look).to(space.path('out.csv')).run()
  t.strictSame(during, ['old', 0o600])
  t.strictSame([space.list(), space.read('out.csv')], [['out.csv'], 'n\n1\n'])
})

t.test('a replacement keeps the old mode, and a new file follows the umask', async (t) => {
  const space = workspace(t, { 'old.csv': '', usual: '' })
  chmodSync(space.path('old.csv'), 0o640)
  await Promise.all([write(space.path('old.csv')), write(space.path('new.csv'))])
  t.strictSame([modeOf(space.path('old.csv')), modeOf(space.path('new.csv'))], [0o640, modeOf(space.path('usual'))])
})

t.test('symbolic links are followed, even to a file that is not there yet', async (t) => {
  const space = workspace(t, { 'real/old.csv': 'old' })
  for (const name of ['old.csv', 'new.csv']) {
    symlinkSync(`real/${name}`, space.path(name))
    await write(space.path(name))
    t.ok(lstatSync(space.path(name)).isSymbolicLink())
    t.equal(space.read(`real/${name}`), numberedCsv(2))
  }
})

t.test('the longest name that a file may have is written', async (t) => {
  const space = workspace(t)
  for (const name of [`${'a'.repeat(251)}.csv`, `${'語'.repeat(83)}.csv`]) {
    await write(space.path(name))
    t.equal(space.read(name), numberedCsv(2))
  }
})

t.test('devices and FIFOs are written directly', async (t) => {
  const pipe = workspace(t).path('pipe')
  execFileSync('mkfifo', [pipe])
  const [read] = await Promise.all([readFile(pipe, 'utf8'), write(pipe, 50_000)])
  t.ok(read === numberedCsv(50_000))
  t.ok(statSync(pipe).isFIFO())
  t.match(await failureOf(write(pipe, 1, { signal: AbortSignal.timeout(100) })), { name: 'AbortError' }, 'no reader')
  const rows = flow().from(numbered(1))
  rows.to('/dev/null')
  await t.resolves(rows.to('/dev/null').run())
})

t.test('two outputs in one place, or an output that is an input, are refused under any name', async (t) => {
  const space = workspace(t, { 'in/a.csv': 'n\n1\n' })
  symlinkSync('in', space.path('alias'))
  symlinkSync('new.csv', space.path('soon.csv'))
  linkSync(space.path('in/a.csv'), space.path('hard.csv'))
  const clashes = [
    [/also read/, 'in/a.csv'],
    [/also read/, 'alias/a.csv'],
    [/also read/, 'hard.csv'],
    [/also written/, 'new.csv', 'soon.csv'],
    [/also written/, 'in/x/b.tsv', 'alias/x/b.tsv'],
    [/is a folder/, 'in'],
  ]
  for (const [message, ...names] of clashes) {
    const rows = flow().from(space.path('in/*.csv'))
    const [built] = names.map((name) => rows.to(space.path(name)))
    t.match(await failureOf(built.run()), { name: 'FlowError', message }, names.join())
  }
  t.strictSame(readdirSync(space.path('in')), ['a.csv'])
})

t.test('no file is published if the place of another has become a folder', async (t) => {
  const space = workspace(t, { 'a.csv': 'old' })
  const rows = flow().from(numbered(1))
  const [built] = ['a.csv', 'b', 'b/c.csv'].map((name) => rows.to(space.path(name)))
  t.match((await failureOf(built.run())).message, /b is a folder/)
  t.equal(space.read('a.csv'), 'old')
})

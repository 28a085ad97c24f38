import { appendFileSync, readFileSync, rmSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { crc32 } from 'node:zlib'
import fc from 'fast-check'
import { parseString } from 'fast-csv'
import t from 'tap'
import { workspace } from '../../support/workspace.js'
import { endless, filesIn, kill, refusalOf, runs, until } from './support.js'

const tear = fileURLToPath(new URL('tear.cjs', import.meta.url))

const columnsOf = (path) => ['run', 'id', 'text', ...(path.includes('{') ? ['part'] : [])]

/** Writes orders for ever, each with line ends in a quoted field, and logs the last id of every commit. */
const writer = (path, options) => `
  import { appendFileSync } from 'node:fs'
  import { defineSink, flow } from 'millrace'
  let last = 0
  const witness = defineSink({
    name: 'witness', summary: '', carries: 'rows', options: (z) => z.strictObject({ to: z.string() }),
    open: () => ({
      write: (batch) => void (last += batch.rows.length),
      commit: async () => appendFileSync('commits', process.argv[2] + ' ' + last + '\\n'),
    }),
  })
  const rows = flow({ use: [witness] }).from('generate:orders', { rate: 3000 })
    .derive({ run: process.argv[2], part: 'order_id % 7', id: 'order_id', text: \`'a\\n"b",\\n' || note\` }).select(${JSON.stringify(columnsOf(path))})
  rows.to(${JSON.stringify(path)}, ${JSON.stringify(options)})
  await rows.to('witness').run()`

const parse = (text) => parseString(text, { headers: true, strictColumnHandling: true }).toArray()
const restart = (path, options) =>
  endless([`${columnsOf(path)}\n`])
    .to(path, options)
    .run()

t.jobs = 4

const outputs = [['o.csv'], ['o.csv', { roll: '20kB' }], ['o.csv.gz'], ['{part}.csv', { roll: '20kB' }]]
for (const [index, [name, options = {}]] of outputs.entries()) {
  t.test(`kills lose no committed row and leave no part of one: ${name} ${JSON.stringify(options)}`, async (t) => {
    const space = workspace(t, { 'writer.mjs': writer(`out/${name}`, options), commits: '' })
    const moments = fc.sample(fc.noBias(fc.nat(999)), { seed: 7 + index, numRuns: runs(3) })
    for (const [run, moment] of moments.entries()) {
      // Few random moments fall inside a write, so every other run dies at a random byte instead.
      const TEAR_AT = String(moment * (name.endsWith('.gz') ? 30 : 200))
      if (run % 2 === 1) {
        t.equal((await space.node(['-r', tear, 'writer.mjs', run], { env: { TEAR_AT } })).status, 'SIGKILL')
        continue
      }
      const child = space.start(['writer.mjs', run])
      await until(() => space.read('commits').includes(`${run} `))
      await sleep(moment)
      await kill(child)
    }
    await restart(space.path(`out/${name}`), options)
    rmSync(space.path(`out/.${name}.millrace`), { recursive: true, force: true })

    const rows = (await Promise.all(Object.values(filesIn(space.path('out'))).map(parse))).flat()
    const committed = new Map(
      space
        .read('commits')
        .trim()
        .split('\n')
        .map((line) => line.split(' ').map(Number)),
    )
    t.ok(rows.every(({ text }) => text.startsWith('a\n"b",\n')))
    for (const run of moments.keys()) {
      const its = rows.filter((row) => row.run === String(run))
      const ids = new Set(its.map(({ id }) => Number(id)))
      const isInOrder = its.every(({ part, id }, at) => at === 0 || part !== its[at - 1].part || +id > +its[at - 1].id)
      const lost = Array.from({ length: committed.get(run) ?? 0 }, (_, at) => at + 1).filter((id) => !ids.has(id))
      t.strictSame({ lost, isInOrder, rows: its.length }, { lost: [], isInOrder: true, rows: ids.size }, `run ${run}`)
    }
  })
}

t.test('after a tear', async (t) => {
  const mine = 'run,id,text\n9,9,"my own\nline"\n'
  const torn = workspace(t, { 'writer.mjs': writer('o.csv', {}), 'o.csv': mine })
  await torn.node(['-r', tear, 'writer.mjs', '0'], { env: { TEAR_AT: '7' } })
  t.equal(torn.read('o.csv'), `${mine}0,1,"a\n`, 'the tail looks like a whole line')
  const journal = torn.read('.o.csv.millrace/journal')

  const copy = (content, stored = journal) => workspace(t, { 'o.csv': content, '.o.csv.millrace/journal': stored })
  async function restarted(space) {
    await restart(space.path('o.csv'))
    return space.read('o.csv')
  }
  t.equal(await restarted(copy(`${mine}\0\0\0\0`)), mine, 'zeros from a power cut go')
  t.match(await refusalOf(restarted(copy(`${mine}8,8,typed\n`))), { message: /changed after a crash/ })
  t.equal(await restarted(copy(mine, journal.slice(0, 30))), mine, 'a torn journal has no writes')
  const grown = copy(torn.read('o.csv') + '8,8,added\n'.repeat(20_000))
  t.match(await refusalOf(restarted(grown)), { message: /changed after a crash/ })
  const later = copy(mine, journal.replace('"version":1', '"version":2'))
  t.match(await refusalOf(restarted(later)), { message: /has version 2, and this release reads version 1/ })

  const { notes } = await restart(torn.path('o.csv'))
  t.equal(torn.read('o.csv'), mine)
  t.equal(readFileSync(notes[0].match(/now in (.*)/)[1], 'utf8'), '0,1,"a\n', 'the trimmed bytes are kept')
})

t.test('a journal of version 1 is read, and spares a write that was finished', async (t) => {
  const writes = [{ file: '../o.csv', start: 12, end: 18, crc32: crc32('1,2,3\n'), opening: btoa('1,2,3\n') }]

  for (const [tail, left] of [['1,2', ''], ['1,2,3\n'], ['1,2,3\n4,5,6\n']]) {
    const files = { 'o.csv': `run,id,text\n${tail}`, '.o.csv.millrace/journal': JSON.stringify({ version: 1, writes }) }
    const space = workspace(t, files)
    await restart(space.path('o.csv'))
    t.equal(space.read('o.csv'), `run,id,text\n${left ?? tail}`)
  }
})

t.test('lines that someone adds after a kill are never cut', async (t) => {
  const space = workspace(t, { 'writer.mjs': writer('o.csv', {}), commits: '' })
  const child = space.start(['writer.mjs', '0'])
  await until(() => space.read('commits'))
  await kill(child)
  appendFileSync(space.path('o.csv'), '9,9,mine')
  t.match(await refusalOf(restart(space.path('o.csv'))), { message: /ends in the middle of a line/ })
  appendFileSync(space.path('o.csv'), '\n')
  await restart(space.path('o.csv'))
  t.match(space.read('o.csv'), /"\n9,9,mine\n$/)
})

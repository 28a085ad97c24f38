import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { gzipSync } from 'node:zlib'
import { flow } from 'millrace'
import t from 'tap'
import { failureOf, numberedCsv, numbersOf } from '../../support/flows.js'
import { cli, workspace } from '../../support/workspace.js'

const read = (space, name, options) => flow().from(space.path(name)).toArray(options)

t.test('a glob is read in name order, with columns lined up by name', async (t) => {
  const space = workspace(t, {
    'in/b.csv': 'y,x\n3,4\n',
    'in/A.csv': 'x\n1\n',
    'in/a/c.csv': 'x\n2\n',
    'in/.d.csv': 'x\n9\n',
  })
  await flow().from(space.path('in/**/*.csv')).to(space.path('out.csv')).run()
  t.equal(space.read('out.csv'), 'x,y\n1,\n2,\n4,3\n')
})

t.test('it may match more files than can be open at once', async (t) => {
  const space = workspace(t, Object.fromEntries(Array.from({ length: 600 }, (_, n) => [`in/${n}.csv`, 'n\n1\n'])))
  const command = ['-c', 'ulimit -n 256 && exec "$@"', 'sh', process.execPath, cli, 'convert', 'in/*.csv', '-']
  const options = { cwd: space.folder, env: { ...process.env, NODE_OPTIONS: '' }, encoding: 'utf8' }
  t.equal(execFileSync('sh', command, options), `n\n${'1\n'.repeat(600)}`)
})

t.test('a name that looks like a glob is a file or a folder first', async (t) => {
  const space = workspace(t, { 'a[1].csv': 'n\n1\n', 'a1.csv': 'n\n2\n', 'x (2)/b.csv': 'n\n3\n' })
  t.strictSame(numbersOf(await read(space, 'a[1].csv')), [1])
  t.strictSame(numbersOf(await read(space, 'x (2)/*.csv')), [3])
})

t.test('gzip is read to its last member, and a cut one fails the run', async (t) => {
  const space = workspace(t, {
    'two.CSV.GZ': Buffer.concat([gzipSync('n\n1\n'), gzipSync('2\n')]),
    'cut.csv.gz': gzipSync(numberedCsv(50_000)).subarray(0, -100),
  })
  t.strictSame(numbersOf(await read(space, 'two.CSV.GZ')), [1, 2])
  t.match((await failureOf(read(space, 'cut.csv.gz'))).message, /cut.csv.gz: /)
})

t.test('what cannot be read is refused, with a way out', async (t) => {
  const space = workspace(t, { 'orders.csv': 'n\n', 'in/a.csv': 'n\n' })
  const refusals = {
    'order.csv': /no file matches .*Did you mean orders.csv\?/s,
    'in/*.tsv': /no file matches/,
    in: /is a folder.*in\/\*.csv/s,
    'orders.csv/x.csv': /a part of the path is not a folder/,
    'orders.xyz': /no format has the extension .xyz/,
    'shop.db': /no format has the extension .db.*sqlite:path\?table=name/s,
  }
  for (const [name, message] of Object.entries(refusals)) {
    t.match(await failureOf(read(space, name)), { name: 'FlowError', message })
  }
})

t.test('a FIFO is read as a pipe, and can be left while it has no writer', async (t) => {
  const space = workspace(t)
  execFileSync('mkfifo', [space.path('pipe')])
  const [rows] = await Promise.all([read(space, 'pipe'), writeFile(space.path('pipe'), numberedCsv(50_000))])
  t.equal(rows.length, 50_000)
  t.match(await failureOf(read(space, 'pipe', { signal: AbortSignal.timeout(100) })), { name: 'AbortError' })
})

t.test(
  'a file that is written again before its turn is read as it then is, unless its columns have changed',
  async (t) => {
    function readWith(rewritten) {
      const space = workspace(
        t,
        Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`in/${10 + n}.csv`, 'x\n1\n'])),
      )
      const rewrite = (row) => {
        writeFileSync(space.path('in/59.csv'), rewritten)
        return row
      }
      return flow().from(space.path('in/*.csv')).map(rewrite).toArray()
    }
    t.strictSame((await readWith('x\n2\n3\n')).slice(49), [{ x: '2' }, { x: '3' }])
    t.strictSame((await readWith('"x"\r\n2\r\n')).slice(49), [{ x: '2' }])
    await t.rejects(readWith('xy\n2\n'), /its columns changed/)
  },
)

t.test('a text in double quotes is refused, with its right spelling', async (t) => {
  const space = workspace(t, { 'orders.csv': 'status\nPAID\n' })
  const paid = flow().from(space.path('orders.csv')).filter('status = "PAID"')
  t.match(await failureOf(paid.toArray()), { message: /unknown column PAID.*for text, write 'PAID'/s })
})

import t from 'tap'
import { parse } from 'yaml'
import { profileTable } from '../../dist/lib/cli/profile/table.js'
import { workspace } from '../support/workspace.js'

const input = `id,price,day,zip,stock,note
1,"1,50",13/01/2024,01234,4,a\x1b[2Jb
2,"2,25",14/01/2024,90210,n/a,
3,"1,50",01/02/2024,90210,8,"two
lines"
`

/** Runs `millrace profile` in a folder that has `in.csv`. */
function profiler(t) {
  const space = workspace(t, { 'in.csv': input })
  return { space, profile: (args, options) => space.millrace(['profile', ...args], options) }
}

t.test('it prints a table, with what is odd below it', async (t) => {
  const { stdout, status } = await profiler(t).profile(['in.csv'])
  t.equal(status, 0)
  t.equal(
    stdout,
    `column  type     nulls  distinct  min         max         average  histogram        commonest
id      int                    3  1           3                 2  ███
price   decimal                2  1.5         2.25           1.75  █             ▄  1,50 67%
day     date                   3  2024-01-13  2024-02-01           █        ▄
zip     text                   2  01234       90210                █                90210 67%
stock   int*                   3  4           8                 6  █   █
note    text       33%         2  a·[2Jb      two·lines

zip is text: as numbers, its values would lose leading zeros.
* stock has 1 value not of type int, such as "n/a".
3 rows, 6 columns
`,
  )
})

t.test('--json gives every figure, and the table of them fits any terminal', async (t) => {
  const profile = JSON.parse((await profiler(t).profile(['--json'], { stdin: input })).stdout)
  t.hasStrict(profile, { rows: 3, columns: [{ name: 'id', type: 'int', count: 3, nullCount: 0, min: 1, average: 2 }] })
  for (const width of [72, 80, 100, 120]) {
    const [figures] = profileTable(profile, width).split('\n\n')
    t.ok(figures.split('\n').every((line) => line.length <= width))
  }
})

t.test('--layout writes types that every row fits, and replaces no file', async (t) => {
  const { space, profile } = profiler(t)
  await profile(['in.csv', '--layout', 'layout.yaml'])
  t.strictSame(parse(space.read('layout.yaml')), {
    version: 1,
    fields: [
      { name: 'id', type: 'int' },
      { name: 'price', type: 'decimal', decimal: ',' },
      { name: 'day', type: 'date', dateOrder: 'dmy' },
      { name: 'zip', type: 'text' },
      { name: 'stock' },
      { name: 'note', type: 'text', nullValues: [''] },
    ],
  })
  t.equal((await profile(['in.csv', '--input-layout', 'layout.yaml'])).status, 0)
  t.match(await profile(['in.csv', '--layout', 'in.csv']), { status: 2, stderr: /in.csv: it is there already/ })
  t.equal(space.read('in.csv'), input)
})

import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { numberedCsv } from '../support/flows.js'
import { root, workspace } from '../support/workspace.js'

t.jobs = 2

const bench = async (space, job, options) => {
  const { stdout, stderr } = await space.millrace(
    ['bench', space.write('job.yaml', job), '--seconds', '0.5', '--json'],
    options,
  )
  return stdout ? JSON.parse(stdout) : stderr
}

t.test('bench finds the slowest stage, and writes nothing', async (t) => {
  const space = workspace(t, {
    'in.csv': numberedCsv(5),
    'slow.mjs': 'export default (row) => new Promise((resolve) => setTimeout(resolve, 40, row))',
  })
  const job = `errors: bad.jsonl\nflow:\n- from: in.csv\n- { id: slow, map: slow.mjs }\n- to: out.csv.gz\n- to: by/{n}.csv\n- to: '-'`
  const figures = await bench(space, job)
  t.match(figures, { rows: 5, bytes: 12, slowestStage: 'slow', rowsPerSecond: Math.round(5 / figures.seconds) })
  t.ok(figures.peakMemoryBytes > 1 << 24)
  t.strictSame(space.list(), ['in.csv', 'job.yaml', 'slow.mjs'])
})

t.test('it takes --errors, as a bad row advises, and writes nothing there', async (t) => {
  const space = workspace(t, {
    'in.csv': 'n\n1\nx\n',
    'job.yaml': 'flow:\n- from: in.csv\n- filter: n > 0\n- to: out.csv',
  })
  const { stdout } = await space.millrace(['bench', 'job.yaml', '--seconds', '0.1', '--errors', 'bad.csv', '--json'])
  t.equal(JSON.parse(stdout).rows, 2)
  t.strictSame(space.list(), ['in.csv', 'job.yaml'])
})

t.test('it repeats a file, but reads a pipe once', async (t) => {
  const space = workspace(t, { 'in.csv': numberedCsv(5), 'file.yaml': 'flow:\n- from: in.csv\n- to: out.csv' })
  const { stdout } = await space.millrace(['bench', 'file.yaml', '--seconds', '2'])
  t.match(stdout, /5 rows in .* the median of \d+\nRows .*\nBytes .*\nMemory .*\nSlowest stage /)
  t.match(await bench(space, "flow:\n- from: '-'\n- to: out.csv", { stdin: numberedCsv(3) }), { runs: 1, rows: 3 })
})

t.test('an endless source of one’s own gets a time limit, and commits nothing', async (t) => {
  const space = workspace(t, {
    'parts.mjs': `import { writeFileSync } from 'node:fs'
      import { defineSink, defineSource } from 'millrace'
      const common = { summary: '', carries: 'rows', options: (z) => z.object({ from: z.any().optional(), to: z.any().optional() }) }
      const mark = async () => writeFileSync('touched', '')
      function* read() { for (;;) yield { objects: [{ n: 1 }], position: 1 } }
      export const source = defineSource({ ...common, name: 'ones', open: () => ({ endless: true, read, commit: mark }) })
      export const sink = defineSink({ ...common, name: 'store', open: mark })`,
  })
  const figures = await bench(space, 'use: parts.mjs\nflow:\n- from: ones\n- to: store')
  t.ok(figures.runs === 1 && figures.rows > 0 && figures.seconds >= 0.5)
  t.notOk(space.list().includes('touched'))
})

t.test('the parts in the examples work from the library and from a job file', async (t) => {
  const printed = { stdout: '10 **********\n7 *******\n4 ****\n1 *\n', stderr: '', status: 0 }
  const [space, folder] = [workspace(t), join(root, 'examples/extending')]
  t.strictSame(await space.node([join(folder, 'flow.mjs')]), printed)
  t.strictSame(await space.millrace(['run', join(folder, 'job.yaml')]), printed)

  space.write('parts.mjs', 'export const answer = 42')
  const job = space.write('job.yaml', readFileSync(join(folder, 'job.yaml')))
  t.match(await space.millrace(['check', job]), { status: 2, stderr: /job.yaml:3:5: parts.mjs exports no part/ })
})

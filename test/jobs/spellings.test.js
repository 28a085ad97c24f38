import t from 'tap'
import { workspace } from '../support/workspace.js'

t.test('a number keeps its last zeros in a path, a parameter and an expression', async (t) => {
  const job = `params:\n  release: 1.10\nflow:\n  - from: v\${release}.csv\n  - derive:\n      a: :release * 2\n      b: 2.50\n  - to: '-'\n`
  const files = workspace(t, { 'job.yaml': job, 'v1.10.csv': 'n\n1\n' })
  t.match(await files.millrace(['run', 'job.yaml']), { stdout: 'n,a,b\n1,2.20,2.50\n', status: 0 })
})

t.test('a location may carry the options of generate', async (t) => {
  const { stdout } = await workspace(t).millrace(['filter', 'TRUE', 'generate:orders?rows=3'])
  t.equal(stdout.split('\n').length, 5)
})

t.test('check goes on below a faulty filter', async (t) => {
  const job = 'flow:\n  - from: generate:orders\n  - filter: totl > 1\n  - filter: regon = 1\n  - to: discard\n'
  t.match((await workspace(t, { 'job.yaml': job }).millrace(['check', 'job.yaml'])).stderr, /totl[\s\S]*regon/)
})

import { execFile } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import t from 'tap'
import { cli, workspace } from '../support/workspace.js'

const files = {
  'orders.csv': 'id,region,total\n1,EU,19.50\n2,US,250.00\n3,EU,\n4,"U,K",20\n',
  'bad.csv': 'n,word\n2,a\nabc,b\n',
  'jobs/big.yaml': `params: { least: 20 }\nflow:\n  - from: ../orders.csv\n  - filter: total >= :least\n  - to: big-\${least}.csv\n`,
  'jobs/typo.yaml': 'flow:\n  - from: ../orders.csv\n  - filter: totl > 1\n  - to: discard\n',
}

function transcriptOf(command, cwd) {
  // tap puts its loader into every child that it sees, which would slow each command down.
  const script = `unset NODE_OPTIONS; millrace() { "${process.execPath}" "${cli}" "$@"; }; exec 2>&1 < /dev/null; ${command}`
  return new Promise((resolve) => {
    execFile('sh', ['-c', script], { cwd }, (error, printed) => {
      resolve(`${command}\n${printed}${error ? `[${error.code}]` : ''}`.trimEnd())
    })
  })
}

const golden = new URL('golden.txt', import.meta.url)
const [preamble, ...cases] = readFileSync(golden, 'utf8').trimEnd().split('\n\n$ ')

t.jobs = 2
t.setTimeout(180_000)

for (const [index, wanted] of cases.entries()) {
  const [command] = wanted.split('\n')
  t.test(command, async (t) => {
    cases[index] = await transcriptOf(command, workspace(t, files).folder)
    if (!process.env.UPDATE) t.equal(cases[index], wanted)
  })
}

if (process.env.UPDATE) t.teardown(() => writeFileSync(golden, `${[preamble, ...cases].join('\n\n$ ')}\n`))

import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { load } from 'millrace'
import t from 'tap'
import { root, workspace } from '../../support/workspace.js'

const offices = [
  {
    params: { input: 'north.csv', layout: 'north.layout.yaml' },
    passed: ['1 1990-03-04 1250 member', '2 1945-12-11 0 member'],
    failed: ['3 1985-06-05 30 review'],
    why: ['country is France', 'born in 1985, so not honorary'],
  },
  {
    params: { input: 'south.txt', layout: 'south.layout.yaml' },
    passed: ['11 1978-09-21 45 member'],
    failed: ['12 2001-01-30 12.5 review', '13 1966-07-07 25 incomplete'],
    why: ['the fee of 12.50 is below 25', 'born in 2001, so not honorary', 'member 13 has no name'],
  },
  {
    params: { input: 'west.dat', layout: 'west.layout.csv' },
    passed: ['21 1999-07-19 60 member'],
    failed: ['22 null 25 incomplete'],
    why: ['the date of birth is missing, or not possible'],
  },
]

for (const { params, passed, failed, why } of offices) {
  t.test(`the example checks ${params.input}`, async (t) => {
    const space = workspace(t)
    cpSync(join(root, 'examples/members'), space.path('members'), { recursive: true })
    await (await load(space.path('members/job.yaml'))).run({ params })
    const records = (name) =>
      space
        .read(`out/${params.input}/${name}.jsonl`)
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
    const summary = ({ id, born, fee, status }) => `${id} ${born} ${fee} ${status}`
    t.strictSame(records('passed').map(summary), passed)
    t.strictSame(records('failed').map(summary), failed)
    const details = records('details')
    t.equal(details.length, 5 * (passed.length + failed.length))
    const failures = details.filter((row) => row.ruleengine_group_failed && row.ruleengine_rule_failed)
    t.strictSame(
      failures.map((row) => row.ruleengine_message),
      why,
    )
  })
}

import { load } from 'millrace'
import t from 'tap'
import { failureOf } from '../support/flows.js'
import { workspace } from '../support/workspace.js'

const space = workspace(t, { 'in.csv': 'total,region\n1,EU\n' })

async function messageFor(text) {
  const error = await failureOf(load(space.write('job.yaml', text)).then((job) => job.check()))
  return error.name === 'FlowError' ? error.message.replaceAll(`${space.folder}/`, '') : error.stack
}

/** A job whose third line starts with the given stage. */
const around = (stage) => `flow:\n  - from: in.csv\n  - ${stage}\n  - to: discard\n`

t.test('a message says where, what, and what to do', async (t) => {
  const lines = [
    'job.yaml:4:27: stage "big": unknown column regon',
    "    filter: total > 1 AND regon = 'EU'",
    '                          ^^^^^',
    '  Did you mean region?',
  ]
  t.equal(await messageFor(around("id: big\n    filter: total > 1 AND regon = 'EU'")), lines.join('\n'))
})

// The job, the line and column, and what the message must say.
const faults = [
  [around('filter: "region = \\"x\\""'), '3:24', /unknown column x/],
  [around("filter: 'region = ''EU'' OR totl > 1'"), '3:33', /unknown column totl/],
  [around('filter: >-\n      total > 1 AND\n      totl > 1'), '5:7', /unknown column totl/],
  [around('route:\n      - total > 1\n      - where: UPER(region) = 1'), '5:16', /Did you mean UPPER/],
  [around('derive:\n      a: total\n      b: a +* 1'), '5:13', /expected/],
  [around('filtr: total > 1'), '3:5', /Did you mean filter\?/],
  [around('filter: total > 1\n    kep: false'), '4:5', /Did you mean keep\?/],
  [around('filter: total > 1\n    keep: no'), '4:5', /expected true or false, not text/],
  [around('derive: a = total'), '3:5', /derive: expected a mapping, not text/],
  [around('route:\n      big: total > 1'), '3:5', /not a mapping.*Conditions, or \{ where, link \}/s],
  [around('group by: region'), '3:5', /Did you mean aggregate\?/],
  [around('id: big\n    filter: total > 1\n    reject: a.csv'), '5:5', /with input: big.reject/],
  [around('select: total, region'), '3:5', /as a list: \[total, region\]/],
  [around('select: [total AS sum]'), '3:14', /rename, with sum: total/],
  [around('select: [total * 2 AS twice]'), '3:14', /derive, with twice: total \* 2/],
  [around("select: ['*', _line]"), '3:14', /use derive/],
  [around('rename:\n      total: amount'), '4:7', /new name comes first, as in amount: total/],
  [around('filter: total > :least'), '3:21', /unknown parameter :least/],
  [around(`filter: total > \${least}`), '3:5', /Write :least/],
  [around(`to: \${day}.csv`), '3:5', /unknown parameter day/],
  [around('input: big.reject\n    to: discard'), '3:5', /no stage has the id "big"/],
  [around('id: loop\n    input: loop\n    filter: total > 1'), '4:5', /reads its own rows/],
  [around('to: in.csv'), '3:5', /also read by/],
  ['flow:\n  - from: inn.csv\n  - to: discard', '2:5', /Did you mean in.csv\?/],
  ['flow:\n  - from: in.csv\n    filter: total > 1\n  - to: discard', '3:5', /Start a new list item for filter.$/],
  [`params:\n  day: { type: date }\n${around('to: discard')}`, '2:3', /Give it with -p day=/],
  [`errors:\n  to: e.csv\n  mx: 1\n${around('to: discard')}`, '3:3', /Did you mean max\?/],
  [`version: 2\n${around('to: discard')}`, '1:1', /reads version 1/],

  // YAML's traps.
  [around('filter: "total" > 1'), '3:21', /starts with " as its own syntax/],
  [around("filter: 'EU' = region"), '3:18', /starts with ' as its own syntax/],
  [around('filter: [total] > 1'), '3:19', /starts with \[ as its own syntax/],
  [around("filter: region = 'a: b'"), '3:13', /takes ": " as the start of a mapping/],
  [around("filter: region = 'a #1'"), '3:22', /takes " #" as the start of a comment/],
  [around("derive:\n      a: 'EU'"), '4:11', /write "'EU'"/],
  [around('derive:\n      a: NULL'), '4:7', /"NULL" in quotes/],
  [around('derive: { a: ROUND(total, 1) }'), '3:31', /Inside \{ \}, YAML splits/],
  [around("{ filter: region IN ('EU', 'UK') }"), '3:36', /Inside \{ \}, YAML splits/],
  [around("route: [region IN ('EU', 'UK')]"), '3:34', /Inside \[ \], YAML splits/],
  [around('route: [total IN (1, 2)]'), '3:24', /Inside \[ \], YAML splits/],
  [around('to: -'), '3:9', /Write '-' in quotes/],
  [around('to: {region}.csv'), '3:17', /starts with \{ as its own syntax/],
  [around('from: *.csv'), '3:11', /starts with \* as its own syntax/],
  ['flow:\n\t- from: in.csv', '2:1', /spaces, not tabs/],
  [around('filter:\u00a0total > 1'), '3:5', /no-break space/],
  [`name:\u00a0orders\n${around('to: discard')}`, '1:1', /no-break space, as/],
  ['```yaml\nflow: []\n```', '1:1', /Markdown fence/],
  ['flow: []\n---\nflow: []', '2:1', /holds one job/],
]
for (const [text, place, advice] of faults) {
  t.test(advice.source, async (t) => {
    const message = await messageFor(text)
    t.match(message, new RegExp(`^job.yaml:${place}: `))
    t.match(message, advice)
  })
}

t.test('a JSON job has places too', async (t) => {
  const job = JSON.stringify({ flow: [{ from: 'in.csv' }, { filter: 'totl > 1' }, { to: 'discard' }] }, null, 2)
  t.match(await messageFor(job), /^job.yaml:7:18: .*unknown column/)
})

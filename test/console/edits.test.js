import assert from 'node:assert/strict'
import fc from 'fast-check'
import t from 'tap'
import { parse } from 'yaml'
import { Stages } from '../../dist/lib/console/editing/edits.js'
import { rewrite } from '../../dist/lib/console/editing/rewrite.js'
import { property, textOf } from '../data/property.js'

const verbs = ['filter', 'derive', 'route']

function changed(text, change, path = 'job.yaml') {
  const after = parse(text)
  change(after)
  return rewrite(text, parse(text), after, path)
}

const job = `# Nightly orders

params:
  zip: 01234          # keeps its zero
  rate: 1.10
  empty:
flow:
  # The export of the shop
  - from: '\${folder}/orders.csv'
    nullValues: [NA, "-"]

  - id: big   # see the handbook
    filter: total > 1 # for now
  # Money
  - derive:
      # before tax
      net: total * 0.90
      tax: |
        net
          * 0.2
      band: >- # by law
        CASE WHEN net > 5
        THEN 1 END
  - filter: net > 0
      AND tax > 0
  - to: out.csv
# The end
`

t.test('a change leaves every other line of a file as it was', async (t) => {
  const raise = ({ flow }) => Object.assign(flow[1], { filter: 'total > 2' })
  t.equal(changed(job, raise), job.replace('total > 1', 'total > 2'))
  const crlf = job.replaceAll('\n', '\r\n')
  t.equal(changed(crlf, raise), crlf.replace('total > 1', 'total > 2'))
  for (const indented of ['flow:\n- from: a.csv\n- filter: x\n', 'flow:\n    - from: a.csv\n    - filter: x\n']) {
    t.equal(changed(indented, raise), indented.replace('filter: x', 'filter: total > 2'))
  }
  const inserted = changed(job, ({ flow }) => flow.splice(2, 0, { limit: 5 }))
  t.equal(inserted, job.replace('  # Money', '  - limit: 5\n  # Money'))
  const renamed = changed(job, ({ flow }) => {
    const { net, ...others } = flow[2].derive
    flow[2].derive = { base: net, ...others }
  })
  t.equal(renamed, job.replace('net: total', 'base: total'))
  const removed = changed(job, ({ flow }) => {
    flow.splice(1, 1)
    flow[1].derive.net = 'total'
  })
  t.match(removed, '  # Money\n  - derive:\n      # before tax\n      net: total\n')
  t.notMatch(removed, 'handbook')
})

t.test('a file of only comments keeps them', async (t) => {
  t.match(
    rewrite('# To do\n', { flow: [] }, { flow: [{ from: 'a.csv' }] }, 'job.yaml'),
    /^# To do\s+flow:\n {2}- from: a.csv\n$/,
  )
})

const awkward = textOf([
  'a',
  ' ',
  '#',
  ': ',
  "'",
  '"',
  '\n',
  '1',
  '0',
  '.',
  '-',
  '[',
  ',',
  '*',
  `\${x}`,
  'true',
  'null',
  'é',
])
const value = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    awkward,
    fc.integer(),
    fc.boolean(),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(awkward, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  ),
})).value

const files = {
  'job.yaml': job,
  'inline.yaml': 'flow: [{ from: a.csv }, { filter: x, keep: true }]\n',
  'job.json': '{\n  "flow": [{ "from": "a.csv" }, { "filter": "x" }]\n}\n',
}

property(
  t,
  'any value is read back as it was set, in YAML and in JSON',
  [
    fc.constantFrom(...Object.keys(files)),
    fc.array(fc.tuple(fc.nat(1), fc.constantFrom('filter', 'other'), value), { maxLength: 3 }),
  ],
  (path, changes) => {
    let text = files[path]
    const wanted = parse(text)
    for (const [at, key, value] of changes) {
      wanted.flow[at][key] = value
      text = changed(text, ({ flow }) => Object.assign(flow[at], { [key]: value }), path)
    }
    assert.deepEqual(path.endsWith('.json') ? JSON.parse(text) : parse(text), wanted)
    if (path === 'job.yaml')
      assert.deepEqual(text.match(/# (Nightly|keeps|The|see|for|Money|before|by)/g), job.match(/# \w+/g))
  },
  300,
)

/** Who reads what, by the rules of the docs. Every stage here has an id. */
function linksIn(flow) {
  const inputs = []
  for (const [at, { from, input }] of flow.entries()) {
    const above = flow[at - 1]
    const implied = () => ('to' in above ? inputs[at - 1] : [above.id])
    inputs.push(from !== undefined ? [] : input ? [input].flat() : implied())
  }
  return Object.fromEntries(flow.map(({ id }, at) => [id, inputs[at]]))
}

const move = fc.record({
  kind: fc.constantFrom('add', 'add', 'remove', 'link', 'unlink'),
  verb: fc.constantFrom('from', 'to', 'filter', 'filter'),
  picks: fc.tuple(fc.nat(), fc.nat()),
  port: fc.constantFrom('out', 'reject'),
})

property(
  t,
  'an edit changes only the links that it is about',
  [fc.array(move, { maxLength: 25, size: 'max' })],
  (moves) => {
    let flow = [{ id: 'first', from: 'a.csv' }]
    for (const { kind, verb, picks, port } of moves) {
      const givers = flow.filter((stage) => !('to' in stage))
      if (givers.length === 0) return
      const stage = flow[picks[0] % flow.length].id
      const input = { stage: givers[picks[1] % givers.length].id, port }
      const name = port === 'out' ? input.stage : `${input.stage}.${port}`
      const model = linksIn(flow)
      let edited
      try {
        edited = new Stages(flow, verbs).apply(kind === 'add' ? { kind, verb, input } : { kind, stage, input }, '')
      } catch (error) {
        assert.match(error.message, /nothing to read|its own rows|takes no input|" reads /)
        continue
      }
      const everywhere = (change) => {
        for (const id of Object.keys(model)) model[id] = [...new Set(model[id].flatMap(change))]
      }
      if (kind === 'link') model[stage] = [...new Set([...model[stage], name])]
      if (kind === 'unlink') model[stage] = model[stage].filter((each) => each !== name)
      if (kind === 'add' && verb === 'filter') everywhere((each) => (each === name ? edited.stage : each))
      if (kind === 'add') model[edited.stage] = verb === 'from' ? [] : [name]
      if (kind === 'remove') {
        const read = model[stage]
        delete model[stage]
        everywhere((each) => (each === stage ? read : each === `${stage}.reject` ? [] : each))
      }
      flow = edited.flow
      assert.deepEqual(linksIn(flow), model)
    }
  },
  300,
)

t.test('links follow a stage whose id changes', async (t) => {
  const flow = [{ from: 'a.csv' }, { filter: 'x' }, { to: 'b.csv' }, { input: 'filter-x.reject', to: 'c.csv' }]
  const set = (option, value) => new Stages(flow, verbs).apply({ kind: 'set', stage: 'filter-x', option, value })
  t.match(set('filter', 'y'), { stage: 'filter-y', flow: { 3: { input: 'filter-y.reject' } } })
  t.strictSame(set('id', 'big').flow, [
    flow[0],
    { id: 'big', filter: 'x' },
    flow[2],
    { input: 'big.reject', to: 'c.csv' },
  ])
  t.throws(() => set('id', 'to-b-csv.x'), /may have only letters/)
})

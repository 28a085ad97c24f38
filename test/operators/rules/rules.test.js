import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { defineFunction, flow, load } from 'millrace'
import t from 'tap'
import { failureOf, stageOf } from '../../support/flows.js'
import { root, workspace } from '../../support/workspace.js'
import { group, headingsOf, judged, refusalOf } from './support.js'

const set = (...groups) => ({ groups })
const column = (rows, name) => rows.map((row) => row[name])

t.test('a rule fails on null, and the report counts the failures of each', async (t) => {
  const { out, reject, report } = await judged([{ n: 2 }, { n: null }, { n: 0 }], set(group('g', 'n > 1')))
  t.strictSame(out, [
    {
      n: 2,
      ruleengine_groups: 1,
      ruleengine_groups_failed: 0,
      ruleengine_groups_skipped: 0,
      ruleengine_rules: 1,
      ruleengine_rules_failed: 0,
      ruleengine_actions: 0,
    },
  ])
  t.strictSame(column(reject, 'n'), [null, 0])
  t.strictSame(stageOf(report, 'checked').counts, { rule_failures: { 'g.rule': 2 } })
})

t.test('a group runs after one that it depends on, wherever that is written', async (t) => {
  const rules = set(group('large', 'n > 5', { dependsOn: { Number: 'passed' } }), group('number', 'ISNUMERIC(n)'))
  const { reject, error, details } = await judged([{ n: 'abc' }], rules)
  t.match(reject, [{ ruleengine_groups_failed: 1, ruleengine_groups_skipped: 1 }])
  t.strictSame(column(details, 'ruleengine_group'), ['number', 'large'])
  t.strictSame(error, [])
})

t.test('groups are valid today, or on each row’s own day', async (t) => {
  const dated = (validFrom, validUntil) => set(group('g', 'FALSE', { validFrom, validUntil }))
  t.equal((await judged([{ n: 1 }], dated('2001-01-01', '9999-01-01'))).reject.length, 1)
  t.equal((await judged([{ n: 1 }], dated(undefined, new Date('2001-01-01')))).out.length, 1)
  const rows = ['2023-12-31', '2024-01-01', '2024-01-31T23:59:00Z', '2024-02-01', null].map((day) => ({ day }))
  const { reject, error } = await judged(rows, dated('2024-01-01', '2024-01-31'), { asOf: 'day' })
  t.strictSame(column(reject, 'day'), ['2024-01-01', '2024-01-31T23:59:00Z'])
  t.match(error, [{ position: 5, message: /^asOf: the row has no day/ }])
})

t.test('an action leaves other rows’ cells alone, and never fails them', async (t) => {
  const space = workspace(t, { 'in.csv': 'id;fee;code\n1;10,5;9\n2;n/a;\n3;1.000,25;007\n' })
  const rules = set(group('first', 'id = 1', { onPass: { FEE: 'fee * 2', code: "'one'", flag: true } }))
  const whole = flow()
  const stage = whole.from(space.path('in.csv'), { decimal: ',' }).rules(rules)
  const rows = stage.union(stage.reject).select(['fee', 'code', 'flag'])
  await rows.to(space.path('out.csv')).run()
  t.equal(space.read('out.csv'), 'fee;code;flag\n21,0;one;true\nn/a;;\n1.000,25;007;\n')

  const records = [{ id: 1 }, { id: 2, fee: { a: 1 } }, { id: 3 }]
  const { out, reject } = await judged(records, set(group('first', 'id = 1', { onPass: { fee: 5, other: "'x'" } })))
  t.strictSame(column([...out, ...reject], 'fee'), [5, { a: 1 }, null])
  t.strictSame(column([...out, ...reject], 'other'), ['x', null, null])
})

t.test('messages quote values, and none can fail a row', async (t) => {
  const message = "{Unit Price} {{net}} {qty * 2} {1 / qty} [{none}] {:unit} {CONCAT('}', qty)} {day::date}"
  const rules = set({ id: 'g', all: [{ check: 'FALSE', message }] })
  const rows = [{ 'Unit Price': '1.50', qty: 0, none: null, day: '2024-01-31' }]
  const { details, error } = await judged(rows, rules, { run: { params: { unit: 'kg' } } })
  t.strictSame(column(details, 'ruleengine_message'), ['1.50 {net} 0 ? [] kg }0 2024-01-31'])
  t.strictSame(error, [])
})

t.test('no message is made unless details are read', async (t) => {
  let calls = 0
  const use = [defineFunction({ name: 'SPY', parameters: ['int'], returns: 'int', call: () => ++calls })]
  const rules = set({ id: 'g', all: [{ check: 'n > 1', message: '{SPY(n)}' }] })
  const checked = () =>
    flow(undefined, { use })
      .from([{ n: 1 }, { n: 2 }])
      .rules(rules)
  await checked().reject.toArray()
  t.equal(calls, 0)
  t.strictSame(column(await checked().details.toArray(), 'ruleengine_message'), ['1', null])
})

t.test('YAML values keep their spelling', async (t) => {
  const yaml =
    'version: 1\ngroups:\n  - id: 007\n    all: [{ id: 1.10, check: true }]\n    onPass: { fee: 1.50, n: null }\n'
  const { out, details } = await judged(
    [{ n: 1 }],
    workspace(t).write('rules.yml', `\ufeff${yaml.replaceAll('\n', '\r\n')}`),
  )
  t.match(out, [{ n: null, fee: 1.5 }])
  t.match(details, [{ ruleengine_group: '007', ruleengine_rule: '1.10' }])
})

t.test('every fault is reported at once, with its line', async (t) => {
  const message = await refusalOf(t, {
    'rules.yaml': `groups:
  - id: a
    validUntl: 2024-01-01
    validFrom: 01/02/2024
    dependsOn: { b: passed, z: passed }
    all:
      - id: one
        check: fe > 0
        message: "{contry} is {"
      - id: One
        check: fee + 1
      - any: []
      - id: empty
    onFail:
      status: 'review'
  - id: b
    dependsOn: { a: ok }
    any:
      - check: status = :wanted
  - id: b
    validFrom: 2024-02-01
    validUntil: 2024-01-01
    all: [fee > 0]
`,
  })
  t.strictSame(headingsOf(message), [
    'rules.yaml:3:5: unknown key validUntl',
    'rules.yaml:4:5: cannot tell which day "01/02/2024" is',
    'rules.yaml:5:29: unknown group z',
    'rules.yaml:8:16: unknown column fe',
    'rules.yaml:9:20: unknown column contry',
    'rules.yaml:9:31: this { has no partner',
    'rules.yaml:10:9: the group already has a rule One',
    'rules.yaml:11:16: expected a condition, but this is a number',
    'rules.yaml:12:9: expected a list of one or more rules under all or any',
    'rules.yaml:13:9: the rule has no check',
    'rules.yaml:15:16: unknown column review',
    'rules.yaml:17:18: expected passed or failed, but found "ok"',
    'rules.yaml:19:16: unknown column status',
    'rules.yaml:20:5: there is already a group b',
    'rules.yaml:22:5: the group ends before it starts',
    'rules.yaml:23:11: expected a rule, with an id and a check',
  ])
  t.match(message, `        check: fe > 0\n           ^^\n  Did you mean fee?`.trimStart())
  t.match(message, 'For text, write "\'review\'"')
})

const circle = JSON.stringify(
  set(group('a', 'TRUE', { dependsOn: { b: 'passed' } }), group('b', 'TRUE', { dependsOn: { a: 'failed' } })),
)
const many = JSON.stringify(set({ id: 'g', all: Array.from({ length: 10_001 }, (_, id) => ({ id, check: 'TRUE' })) }))

for (const [name, text, expected, options] of [
  ['a later format', 'version: 2\nsets: []', /^rules.yaml:1:1: .* format version 2\n.*reads version 1[^\n]*$/s],
  ['an empty file', '', /expected a rule set/],
  ['broken YAML', 'groups:\n  - id: a\n\tall: []', /^rules.yaml:3:1: .*not tabs/s],
  ['a circle', circle, /in a circle: a → b → a/],
  ['endless nesting', 'groups:\n  - id: a\n    all: &self\n      - any: *self', /nested more than 50 levels/],
  ['too many rules', many, /more than 10000 rules/],
  ['an unknown option', circle, /unknown option asof/, 'asof: x'],
  ['a faulty asOf', JSON.stringify(set(group('a', 'TRUE'))), /^job.yaml:3:\d+: .*unknown column day/, 'asOf: day'],
]) {
  t.test(`${name} is refused`, async (t) => t.match(await refusalOf(t, { 'rules.yaml': text }, options), expected))
}

t.test('a field that no record has is found in its rule file', async (t) => {
  const space = workspace(t, {
    'in.jsonl': '{"fee":1}\n',
    'rules.yaml': 'groups:\n  - id: a\n    all:\n      - check: fe > 0\n',
  })
  const { message } = await failureOf(judged(space.path('in.jsonl'), space.path('rules.yaml')))
  t.match(message, /rules.yaml:4:16: .*fe\b/)
})

t.test('a rule set inside a job has its faults marked there, and takes no text from parameters', async (t) => {
  const job = (check) => `params: { least: 1 }
flow:
  - from: in.csv
  - rules:
      groups:
        - id: a
          all:
            - check: ${check}
  - to: discard
`
  const space = workspace(t, { 'in.csv': 'fee\n1\n' })
  const refusal = async (check) => (await failureOf((await load(space.write('job.yaml', job(check)))).run())).message
  t.match(await refusal('fee > :least OR fe > 0'), /job.yaml:8:38: .*unknown column fe/)
  t.match(await refusal(`fee > \${least}`), /job.yaml:8:15: .*cannot be used in an expression/)
})

t.test('the manual has an expression for each of JaRE’s checks, and all of them run', async (t) => {
  const manual = readFileSync(join(root, 'docs/rules.md'), 'utf8')
  const [checks, actions] = manual.split('## Coming from JaRE')[1].match(/(?<=\|---\|\n)(\|.*\n)+/g)
  t.equal(
    new Set(
      checks
        .match(/^\| [^|]*/gm)
        .join()
        .match(/\w+/g),
    ).size,
    42,
  )
  const expressionsIn = (table) => table.match(/(?<= `)[^`]+/g)
  const all = expressionsIn(checks).map((check) => ({ check }))
  const onFail = Object.fromEntries(expressionsIn(actions).map((text, index) => [`c${index}`, text]))
  const row = { x: 2, y: 3, s: 'Rome', at: new Date('2024-05-06T10:00:00Z') }
  const { details, error } = await judged([row], set({ id: 'g', all, onFail }), { run: { params: { list: [2] } } })
  t.strictSame(error, [])
  t.strictSame(
    column(
      details.filter((detail) => detail.ruleengine_rule_failed),
      'ruleengine_rule',
    ),
    [
      'x = y',
      'x > y',
      'x >= y',
      'x IS NULL',
      "s = ''",
      's = UPPER(s)',
      's = LOWER(s)',
      "s REGEXP '^[0-9]+$'",
      'ISNUMERIC(s)',
      'x < 0',
    ],
  )
})

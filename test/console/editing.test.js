// biome-ignore-all lint/suspicious/noTemplateCurlyInString: job files have such references.
import { chmodSync, existsSync, lstatSync, statSync, symlinkSync } from 'node:fs'
import { flow } from 'millrace'
import t from 'tap'
import { Editor } from '../../dist/lib/console/editing/editor.js'
import { serveConsole } from '../../dist/lib/console/server.js'
import { workspace } from '../support/workspace.js'
import { clientOf } from './support.js'

const numbers = (count) => `n,half\n${Array.from({ length: count }, (_, n) => `${n + 1},${(n + 1) / 2}\n`).join('')}`

async function consoleOf(t, files, prepare) {
  const space = workspace(t, files)
  prepare?.(space)
  const editor = await Editor.open(space.path('job.yaml'))
  const server = await serveConsole(0, editor)
  t.teardown(() => editor.stop().then(server.close))
  return { ...clientOf(server.url), space }
}

const countsOf = ({ stages }, id) => stages.find((stage) => stage.id === id).rowsOut

t.test('a preview runs the first rows, and writes nothing', async (t) => {
  const { run, rows, space } = await consoleOf(t, {
    'in.csv': numbers(5000).replace('\n7,', '\nseven,'),
    'job.yaml': `errors: errors.csv
flow:
  - { id: in, from: in.csv }
  - { id: even, filter: n % 2 = 0 }
  - { id: out, to: out.jsonl }
  - { to: 'parts/{half}.csv' }
  - { to: 'sqlite:dw.db', table: even }
  - { id: history, scd: 'sqlite:dw.db', table: history, type: 2, key: n }
  - { id: odd, input: even.reject, to: odd.csv }
`,
  })
  const { flows } = await run('preview')
  t.match(flows, [{ kind: 'preview', status: 'done', rows: 1000, notes: { length: 0 } }])
  t.strictSame(countsOf(flows[0], 'even'), { out: 500, reject: 499, error: 1 })
  t.match([countsOf(flows[0], 'out'), countsOf(flows[0], 'history')], [{ out: 500 }, { out: 500 }])
  t.strictSame((await rows('even'))[0], ['2', '1'])
  t.match(await rows('even', 'error'), [['even', String, /seven/, 'in.csv', '8', 'seven,3.5']])
  t.strictSame(space.list(), ['in.csv', 'job.yaml'])
})

t.test('an unfinished flow shows its faults in place, and previews what is sound', async (t) => {
  const { call, run, rows, set } = await consoleOf(t, {
    'in.csv': numbers(3),
    'job.yaml': 'flow:\n  - { id: in, from: in.csv }\n  - { id: big, filter: n > hlaf }\n  - { id: top, limit: few }\n',
  })
  const { faults, columns } = await call('check')
  t.match(faults, [
    { stage: 'top', path: ['limit'] },
    { stage: 'big', path: ['filter'], message: 'unknown column hlaf', hint: /half/, expression: { start: 4, end: 8 } },
  ])
  t.match(columns[0], { stage: 'in', port: 'out', names: ['n', 'half'] })
  t.match((await run('preview')).flows, [{ status: 'done', notes: [/left out top, big/] }])
  t.equal((await rows('in')).length, 3)
  await set('in', 'from', '-')
  t.match((await run('preview')).flows, [{ status: 'failed', failure: /cannot read standard input/ }])
})

t.test('the tester reads cells as the flow does', async (t) => {
  const { call, run } = await consoleOf(t, {
    'in.csv': 'zip;price;day\n007;1,5;31/01/2024\n7;10,25;01/02/2024\n8;x;02/02/2024\n',
    'job.yaml': "params: { least: 2 }\nflow:\n  - { id: in, from: in.csv, decimal: ',' }\n",
  })
  await run('preview')
  async function tried(text, as = 'condition') {
    const { ports, faults } = await call('tryExpression', { at: { stage: 'in', port: 'out' }, text, as })
    return (
      faults[0]?.message ??
      ports.map(({ port, table, count }) => (port === 'error' ? count : table.rows.map(([first]) => first)))
    )
  }
  t.strictSame(await tried('price > :least'), [['7'], ['007'], 1])
  t.strictSame(await tried("zip = '007' OR _line = 4"), [['007', '8'], ['7'], 0])
  t.strictSame(await tried('MONTH(day)', 'value'), [['1', '2', '2'], 0])
  t.equal(await tried('zap = 1'), 'unknown column zap')
  const { profile } = await call('profile', { at: { stage: 'in', port: 'out' } })
  t.match(profile, { rows: 3, columns: { 2: { name: 'day', type: 'date', max: '2024-02-02' } } })
})

t.test('forms follow the connector and the format', async (t) => {
  const { call, set } = await consoleOf(t, { 'job.yaml': 'flow:\n  - { id: in, from: in.csv }\n  - filter: x\n' })
  const formOf = ({ editing }, at) => editing.forms[editing.stages[at].form].properties
  t.match(formOf(await call('view'), 0), { delimiter: {}, columns: {}, format: { enum: ['csv'] }, rate: undefined })
  t.match(formOf(await call('view'), 1), { filter: { expression: true }, keep: { type: 'boolean', default: true } })
  const { verbs } = (await call('view')).editing
  t.same(
    ['lookup', 'rules', 'scd'].filter((name) => !verbs.some(({ verb }) => verb === name)),
    [],
    'a verb is offered even if its main argument has no JSON type',
  )
  t.match(formOf((await set('in', 'from', 'generate:orders')).view, 0), { rate: {}, delimiter: undefined })
})

t.test('a save keeps the file’s mode and link, and refuses a file that has changed', async (t) => {
  const text = 'params: { id: 12345678901234567890 }\nflow:\n  - id: in # ours\n    from: ${env.PWD}/a.csv\n'
  const { call, set, save, space } = await consoleOf(t, { 'real.yaml': text }, ({ path }) => {
    chmodSync(path('real.yaml'), 0o600)
    symlinkSync('real.yaml', path('job.yaml'))
  })
  const { revision, settings } = (await call('view')).editing
  await set('in', 'skip', 1)
  await t.rejects(call('edit', { revision, edit: { kind: 'tidy' } }), /another window/)
  await set(undefined, 'params', { ...settings.options.params, more: 1 })
  await set('in', 'skip', 2)
  await call('undo')
  await save()
  t.equal(space.read('real.yaml'), `${text.replace(' }', ', more: 1 }')}    skip: 1\n`)
  t.strictSame(
    [lstatSync(space.path('job.yaml')).isSymbolicLink(), statSync(space.path('job.yaml')).mode & 0o777],
    [true, 0o600],
  )

  await call('redo')
  space.write('real.yaml', `${text}# theirs\n`)
  await t.rejects(save(), /job.yaml has changed since the console read it/)
  t.equal(space.read('real.yaml'), `${text}# theirs\n`)
  t.strictSame(space.list(), ['job.yaml', 'real.yaml'])
  t.match((await call('reload')).editing, { isSaved: true, stages: [{ options: { skip: undefined } }] })
})

t.test('a new job does not replace one that has appeared, and an anchor is not changed by the way', async (t) => {
  const { call, edit, set, save, space } = await consoleOf(t, {})
  await edit({ kind: 'add', verb: 'from' })
  space.write(
    'job.yaml',
    'flow:\n  - { id: a, from: a.csv, nullValues: &none [NA] }\n  - { id: b, from: b.csv, nullValues: *none }\n',
  )
  await t.rejects(save(), /has changed/)
  await call('reload')
  await t.rejects(set('a', 'nullValues', ['-']), /anchor/)
  await set('b', 'nullValues', ['-'])
  await save()
  t.match(space.read('job.yaml'), /&none \[ ?NA ?\].*\n.*b.csv, nullValues: \[ ?"-" ?\]/)
})

t.test('rules are tried before they are saved', async (t) => {
  const rules = '# Ours\ngroups:\n  - id: size\n    all:\n      - id: big   # agreed\n        check: n > 1\n'
  const { call, run, space } = await consoleOf(t, {
    'in.csv': numbers(5),
    'rules.yaml': rules,
    'job.yaml': 'flow:\n  - { id: in, from: in.csv }\n  - { id: checks, rules: rules.yaml }\n',
  })
  await run('preview')
  const { set, version } = await call('readRules', { stage: 'checks' })
  const tried = () => call('tryRules', { stage: 'checks', at: { stage: 'in', port: 'out' }, set })
  set.groups[0].all[0].check = 'm > 3'
  t.match(await tried(), { faults: [{ path: ['groups', 0, 'all', 0, 'check'], message: /unknown column m/ }] })
  set.groups[0].all[0].check = 'n > 3'
  t.match(await tried(), { ports: [{ count: 2 }, { count: 3 }], ruleFailures: [['size.big', 3]] })
  t.equal(space.read('rules.yaml'), rules)
  await call('saveRules', { stage: 'checks', set, version })
  t.equal(space.read('rules.yaml'), rules.replace('n > 1', 'n > 3'))
  await t.rejects(call('saveRules', { stage: 'checks', set, version }), /rules.yaml has changed/)
})

t.test('each flow of a job of steps is opened, previewed and edited', async (t) => {
  const { call, run, rows, edit, save, space } = await consoleOf(t, {
    'job.yaml': `name: nightly
steps:
  # First the new rows
  - flow:
      - { id: in, from: 'sqlite:shop.db', table: orders, incremental: { column: n } }
      - { id: out, to: new.csv }
  - id: mark
    command: [touch, touched]
  - id: copy
    flow:
      - { id: in, from: new.csv }
      - { id: out, to: copy.csv }
`,
  })
  await flow()
    .from([{ n: 1 }, { n: 2 }])
    .to(`sqlite:${space.path('shop.db')}`, { table: 'orders' })
    .run()
  const { steps, step } = await call('view')
  t.match(steps, [{ id: step, kind: 'flow' }, { id: 'mark', kind: 'command', needs: [step] }, { id: 'copy' }])
  t.strictSame((await call('check', { step: 'copy' })).faults, [], 'a file that an earlier step makes is no fault')
  await run('preview', step)
  t.strictSame(await rows('in', 'out', step), [['1'], ['2']])
  t.strictSame(
    ['.millrace', 'touched', 'new.csv'].filter((name) => existsSync(space.path(name))),
    [],
  )

  const added = await edit({ kind: 'add', verb: 'filter', input: { stage: 'in', port: 'out' }, main: 'n > 1' }, 'copy')
  t.match(added.view, { step: 'copy', drawing: { nodes: [{ id: 'in' }, { id: 'filter' }, { id: 'out' }] } })
  const live = await run('run')
  t.strictSame(
    live.steps.map(({ status }) => status),
    ['done', 'done', 'done'],
  )
  t.match(live.flows, [
    { step, rows: 2 },
    { step: 'copy', status: 'done' },
  ])
  t.equal(space.read('copy.csv'), 'n\n2\n')

  const renamed = await edit({ kind: 'set', stage: 'out', option: 'to', value: 'other.csv' }, step)
  t.equal(renamed.view.step, step, 'a step keeps the id that its marks are under')
  await save()
  t.match(space.read('job.yaml'), `  # First the new rows\n  - id: ${step}\n    flow:\n`)
})

t.test('stop drains an endless run, and publishes nothing of a finite one', async (t) => {
  const { call, until, set, space } = await consoleOf(t, {
    'job.yaml': "flow:\n  - { id: in, from: 'generate:orders', rate: 200, rows: 100000 }\n  - to: out.csv\n",
  })
  async function stopped() {
    await call('start', { kind: 'run' })
    await until(({ flows }) => flows[0].rows > 0)
    await t.rejects(call('start', { kind: 'preview' }), /under way/)
    await call('stop')
    return (await until(({ isBusy }) => !isBusy)).flows[0]
  }
  t.equal((await stopped()).status, 'stopped')
  t.strictSame(space.list(), ['job.yaml'])
  await set('in', 'rows', undefined)
  const { status, rows } = await stopped()
  t.strictSame([status, space.read('out.csv').split('\n').length - 2], ['done', rows])
})

// biome-ignore-all lint/suspicious/noTemplateCurlyInString: job files have such references.
import { symlinkSync } from 'node:fs'
import t from 'tap'
import { workspace } from '../support/workspace.js'
import { clientOf, startCommand } from './support.js'

// Nothing here is ever connected to: the one stage with a server has a faulty option, and no stage uses the connections.
const job = `# The old password was comment-secret
params:
  pw: param-secret
  login: \${env.DB_PASS}
  db_token: { type: text, default: typed-secret }
connections:
  dw: postgres://etl:url-secret@127.0.0.1/dw
  api:
    url: http://127.0.0.1/rows?token=query-secret&size=5
    headers:
      Authorization: Bearer header-secret
  bus:
    url: kafka://127.0.0.1/orders
    sasl: { username: etl, password: '\${pw}' }
flow:
  - id: in
    from: ../shared.csv
  - id: checks
    rules: rules.yaml
  - id: out
    to: out.csv
  - to: postgres://etl:sink-secret@127.0.0.1/dw
    password: option-secret
    table: orders
    misspelt: true
`
const space = workspace(t, {
  'job/job.yaml': job,
  'job/rules.yaml': 'groups:\n  - id: g\n    all:\n      - check: n > 0\n',
  'job/other.yaml': 'key: other-secret\n',
  'shared.csv': 'n\n1\n',
  'private.csv': 'n\nprivate-secret\n',
})
symlinkSync(space.folder, space.path('job/up'))
symlinkSync(space.path('not-there.csv'), space.path('job/dangling.csv'))
const { url } = await startCommand(t, space, ['console', 'job/job.yaml'], {
  ELSEWHERE: space.folder,
  HUSH: 'variable-secret',
  DB_PASS: 'named-secret',
})
const client = clientOf(url)
const statusOf = async (path, options) => (await client.send(path, options)).status
const { host, origin } = new URL(url)

t.test('every page and call needs the token', async (t) => {
  const last = client.token.endsWith('0') ? '1' : '0'
  for (const token of ['', client.token.slice(0, -1), client.token.slice(0, -1) + last, 'é'.repeat(48)]) {
    const headers = { authorization: undefined }
    for (const path of ['/', '/console.js', '/api/live']) {
      t.equal(await statusOf(`${path}?token=${encodeURIComponent(token)}`, { headers }), 401)
    }
    t.equal(await statusOf('/api/view', { body: '{}', headers: { authorization: token && `Bearer ${token}` } }), 401)
  }
  t.notMatch(client.heard.join(), client.token)
  const page = await client.send(`/?token=${client.token}`, { headers: { authorization: undefined } })
  t.match(page, {
    status: 200,
    headers: { 'content-security-policy': /^default-src 'none'/, 'referrer-policy': 'no-referrer' },
  })
  t.match((await client.send('/LICENSES.txt')).body, /^react-dom\n\nMIT License/m)
})

t.test('the token is not enough for another host or origin', async (t) => {
  const view = (headers) => statusOf('/api/view', { body: '{}', headers })
  t.match(host, /^127\.0\.0\.1:/)
  t.equal(await view({ origin }), 200)
  t.equal(await view({ host: 'localhost:8000', origin: 'http://localhost:8000' }), 200, 'as through a tunnel')
  for (const other of ['example.com', 'localhost.example.com', `${host}.example.com`, `a@${host}`]) {
    t.equal(await view({ host: other }), 403)
    t.equal(await view({ host: other, origin: `http://${other}` }), 403)
  }
  for (const other of ['null', 'http://example.com', 'http://127.0.0.1:1']) t.equal(await view({ origin: other }), 403)
})

t.test('a request names no file, and a bad one changes nothing', async (t) => {
  for (const path of ['/job.yaml', '/../bundle/cli.js', '/%2e%2e/bundle/cli.js', '//console.js', '/api/save']) {
    t.equal(await statusOf(path), 404)
  }
  t.equal(await statusOf('/api/constructor', { body: '{}' }), 404)
  for (const body of ['{', 'null', '{"revision":1,"edit":{"kind":"run"}}', `"${'x'.repeat(5 << 20)}"`]) {
    t.equal(await statusOf('/api/edit', { body }), 400)
  }
  await t.rejects(client.set(undefined, 'use', 'parts.mjs'), /changed only in the file/)
  t.match((await client.call('view')).editing, { isSaved: true, canUndo: false })
})

t.test('an edit adds no file from outside the job’s folder', async (t) => {
  const outside = [
    '../private.csv',
    space.path('private.csv'),
    'a/../../private.csv',
    'up/private.csv',
    'dangling.csv',
    '../*.csv',
    'u*/private.csv',
    '{..,a}/private.csv',
    '${env.ELSEWHERE}/private.csv',
    'sqlite:../private.db',
  ]
  for (const location of outside) {
    await t.rejects(client.set('in', 'from', location), /outside the job’s folder/, location)
    await t.rejects(client.set('out', 'to', location), /outside the job’s folder/, location)
  }
  await t.rejects(client.set('in', 'layout', '../private.csv'), /outside/)
  await t.rejects(client.set(undefined, 'errors', { to: '../errors.csv' }), /outside/)

  const { params } = (await client.call('view')).editing.settings.options
  await client.set('in', 'from', '${later}/private.csv')
  await t.rejects(client.set(undefined, 'params', { ...params, later: '..' }), /outside/)
  for (const inside of ['in/*.{csv,tsv}', 'out/{region}.csv', 'a..b.csv', '../shared.csv'])
    await client.set('in', 'from', inside)
})

t.test('only a rule set is read or saved as one', async (t) => {
  for (const name of ['job.yaml', 'other.yaml']) {
    await client.set('checks', 'rules', name)
    await t.rejects(client.call('readRules', { stage: 'checks' }), /is not a rule set/)
    await t.rejects(
      client.call('saveRules', { stage: 'checks', version: '', set: { groups: [] } }),
      /is not a rule set/,
    )
  }
  await t.rejects(client.call('readRules', { stage: 'in' }), /no rules stage/)
  await client.set('checks', 'rules', 'rules.yaml')
  t.equal(space.read('job/job.yaml'), job)
})

t.test('no secret reaches the page, and each survives a save', async (t) => {
  const { settings, stages } = (await client.call('view')).editing
  const { params, connections } = settings.options
  t.match((await client.call('check')).faults, [{ message: /unknown option/ }])
  t.match(await client.run('run'), { failure: /unknown option/ })
  await client.run('preview')
  const value = await client.call('tryExpression', {
    at: { stage: 'in', port: 'out' },
    text: ':pw || :login',
    as: 'value',
  })
  t.strictSame(value.ports[0].table.rows, [['******', '1']])

  await t.rejects(
    client.set(undefined, 'connections', { ...connections, dw: 'postgres://etl:***@localhost/dw' }),
    /cannot move/,
  )
  const api = { ...connections.api, url: connections.api.url.replace('size=5', 'size=9') }
  await client.set(undefined, 'connections', { ...connections, api, dw: `${connections.dw}2` })
  await client.set(undefined, 'params', { ...params, more: 1 })
  await client.set(stages[3].id, 'password', stages[3].options.password)
  await client.save()
  const saved = job
    .replace('size=5', 'size=9')
    .replace('/dw\n', '/dw2\n')
    .replace('connections:', '  more: 1\nconnections:')
  t.equal(space.read('job/job.yaml'), saved)

  await client.set(undefined, 'connections', undefined)
  await client.edit({ kind: 'remove', stage: stages[3].id })
  await client.set('in', 'from', '${env.HUSH}.csv')
  t.match((await client.call('check')).faults, [{ message: '${env.HUSH}.csv' }])
  t.strictSame(client.heard.join().match(/.{0,40}-secret/g), null)
})

import { flow, load } from 'millrace'
import t from 'tap'
import { fill } from '../../dist/lib/plan/params.js'
import { workspace } from '../support/workspace.js'

const reference = (name) => `\${${name}}`

t.test('a name stands for its location and options, beneath those of the stage', async (t) => {
  const space = workspace(t, {
    'in.txt': 'skipped\nid|n\n1|NA\n2|5\n',
    'names.txt': 'id,name\n1,one\n2,two\n',
    'job.json': JSON.stringify({
      params: { target: 'result' },
      connections: {
        feed: { url: 'in.txt', skip: 1, nullValues: ['5'] },
        names: 'names.txt',
        result: { url: 'out.txt', delimiter: ';' },
        unused: `postgres://u:${reference('env.MILLRACE_UNSET')}@127.0.0.1/db`,
      },
      flow: [{ from: 'feed', nullValues: ['NA'] }, { lookup: 'names', match: 'id' }, { to: reference('target') }],
    }),
  })
  const job = await load(space.path('job.json'))
  await job.run()
  t.equal(space.read('out.txt'), 'id;n;name\n1;;one\n2;5;two\n')
  await job.run({ params: { target: './result' } })
  t.equal(space.read('result'), 'id|n|name\n1||one\n2|5|two\n')
})

t.test('faults stand where they are written', async (t) => {
  const faultOf = async (text) => {
    const job = await load(workspace(t, { 'job.yaml': text }).path('job.yaml'))
    return job.check().catch(({ message }) => message)
  }
  const entry = `connections:\n  store: ${reference('env.MILLRACE_UNSET')}\n`
  t.match(await faultOf(`${entry}flow:\n  - from: store\n  - to: discard\n`), /job.yaml:2:3.*has no MILLRACE_UNSET/)
  t.match(await faultOf(`${entry}flow:\n  - from: stor\n    table: t\n  - to: discard\n`), /Did you mean store\?/)
  t.match(await faultOf('connections:\n  a.csv: b.csv\nflow: []\n'), /job.yaml:2:3: connections.a.csv/)
})

t.test('a value in the user, password or query of a URL stays that one value', async (t) => {
  const params = new Map(Object.entries({ odd: 'a@b/c&d#e', host: 'h:1' }).map(([name, value]) => [name, { value }]))
  const [odd, host] = [reference('odd'), reference('host')]
  const url = new URL(fill({ url: `https://${odd}:${odd}@${host}/p?q=${odd}&r=2` }, params).url)
  t.strictSame([url.username, url.password].map(decodeURIComponent), ['a@b/c&d#e', 'a@b/c&d#e'])
  t.equal(url.host, 'h:1')
  t.strictSame(Object.fromEntries(url.searchParams), { q: 'a@b/c&d#e', r: '2' })
})

t.test('the file form hides the secrets of connections and requests', async (t) => {
  const api = {
    url: 'https://u:hunter2@127.0.0.1/?api_key=hunter2&page=2',
    headers: { 'X-Any': 'hunter2', Authorization: `Bearer ${reference('env.T')}` },
    auth: { username: 'u', password: 1234 },
  }
  const built = flow({ connections: { api } })
    .from('api', { query: { access_token: 'hunter2' } })
    .to('kafka://127.0.0.1:1/t', { headers: { origin: 'region' } })
  const { connections, flow: stages } = built.toJSON()
  t.strictSame(connections.api, {
    url: 'https://u:***@127.0.0.1/?api_key=***&page=2',
    headers: { 'X-Any': '***', Authorization: api.headers.Authorization },
    auth: { username: 'u', password: '***' },
  })
  t.strictSame([stages[0].query, stages[1].headers], [{ access_token: '***' }, { origin: 'region' }])
})

t.test('stages on one connection are named for their tables', async (t) => {
  const { flow: stages } = flow().from('dw', { table: 'orders' }).to('dw', { table: 'big' }).toJSON()
  t.strictSame(
    stages.map(({ id }) => id),
    ['from-orders', 'to-big'],
  )
})

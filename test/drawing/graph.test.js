import { spawnSync } from 'node:child_process'
import t from 'tap'
import { stringify } from 'yaml'
import { drawJob } from '../../dist/lib/cli/commands/graph.js'
import { needs } from '../support/needs.js'
import { workspace } from '../support/workspace.js'

const formats = ['svg', 'mermaid', 'dot']

const drawn = (t, job, format, report) => drawJob(workspace(t).write('job.yaml', stringify(job)), { format, report })

const decoded = (text, entity) => text.replace(entity, (_, code) => String.fromCodePoint(code))

const unescaped = (mermaid) => decoded(mermaid, /#(\d+);/g)

const textsIn = (svg) => Array.from(svg.matchAll(/<text[^>]*>([^<]*)</g), ([, text]) => decoded(text, /&#(\d+);/g))

/** Each box's first lines of text, and where it is. */
const boxesIn = (svg) =>
  Array.from(
    svg.matchAll(/translate\((\S+) (\S+)\)"><title>([^<]*)<\/title><rect width="(\S+)" height="(\S+)"/g),
    ([, x, y, title, width, height]) => ({ title, x: +x, y: +y, width: +width, height: +height }),
  )

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height

const overlapsIn = (boxes) => boxes.filter((box, index) => boxes.slice(0, index).some((other) => overlap(box, other)))

const routing = {
  errors: 'errors.jsonl',
  flow: [
    { from: 'in.csv' },
    { id: 'size', label: 'By size', route: ['n > 2', { where: 'n = 2', link: 'two' }] },
    { input: 'size.0', to: 'large.csv' },
    { input: 'size.two', filter: 'n > 5' },
    { to: 'none.csv' },
  ],
}

t.test('a run’s report puts the rows on each link', async (t) => {
  const space = workspace(t, { 'job.yaml': stringify(routing), 'in.csv': 'n\n1\n2\n3\n4\nx\n' })
  await space.millrace(['run', 'job.yaml', '--report', 'report.json'])
  const { stdout, status } = await space.millrace([
    'graph',
    'job.yaml',
    '--format',
    'mermaid',
    '--report',
    'report.json',
  ])
  t.equal(status, 0)
  t.strictSame(
    unescaped(stdout)
      .split('\n')
      .slice(0, 12)
      .map((line) => line.trim()),
    [
      'flowchart TB',
      'n0["from<br>in.csv"]:::source',
      'n1["route<br>By size<br>n > 2, n = 2<br>reject: 1 dropped"]:::operator',
      'n2["to<br>large.csv"]:::sink',
      'n3["filter<br>n > 5<br>reject: 1 dropped"]:::operator',
      'n4["to<br>none.csv"]:::sink',
      'n5["to<br>errors<br>errors.jsonl<br>error rows of any stage"]:::trouble',
      'n0 -->|"5 rows"| n1',
      'n1 -->|"link 0<br>2 rows"| n2',
      'n1 -->|"two<br>1 row"| n3',
      'n3 -->|"0 rows"| n4',
      'n1 -.->|"error<br>1 row"| n5',
    ],
  )
  const svg = await drawJob(space.path('job.yaml'), { format: 'svg', report: space.path('report.json') })
  t.strictSame(textsIn(svg).slice(-8), ['5 rows', 'link 0', '2 rows', 'two', '1 row', '0 rows', 'error', '1 row'])
})

t.test('a report that is none, or of another job, is refused', async (t) => {
  const space = workspace(t)
  const refused = (text, message) =>
    t.rejects(drawn(t, routing, 'dot', space.write('report.json', text)), { name: 'FlowError', message })
  await refused('a,b', /it is not a report/)
  await refused('{"version":1,"stages":[null]}', /it is not a report/)
  await refused('{"version":2,"stages":[]}', /it has version 2/)
  await refused('{"version":1,"stages":[{"id":"other","rowsOut":{}}]}', /none of this job’s stages/)
})

t.test('a job whose links lead nowhere is refused at their place', async (t) => {
  await t.rejects(drawn(t, { flow: 5 }, 'svg'), { name: 'FlowError', message: /job.yaml:1:1: flow/ })
  await t.rejects(drawn(t, { flow: [{ frm: 'a' }] }, 'svg'), { message: /job.yaml:2:5: unknown verb frm/ })
  await t.rejects(
    drawn(
      t,
      {
        flow: [
          { id: 'a', from: 'a' },
          { input: 'b', to: 'c' },
        ],
      },
      'svg',
    ),
    {
      message: /job.yaml:4:5: .*no stage has the id "b"/,
    },
  )
})

t.test('and so is one with no stages, or with a ring of them', async (t) => {
  await t.rejects(drawn(t, { flow: [] }, 'svg'), { message: /job.yaml:1:1: the flow has no stages/ })
  await t.rejects(drawn(t, { steps: [{ flow: [] }] }, 'svg'), { message: /job.yaml:2:5: .*the flow has no stages/ })
  const flow = [{ from: 'a' }, { id: 'x', input: 'y', limit: 1 }, { id: 'y', limit: 2 }]
  await t.rejects(drawn(t, { flow }, 'svg'), { message: /stage "x": the stage reads its own rows/ })
})

t.test('a step shows no secret in its main argument', async (t) => {
  const steps = [{ sql: 'COPY x FROM "s3://ann:hunter2@b"' }, { script: 'https://ann:hunter2@x.invalid/y.R' }]
  const texts = textsIn(await drawn(t, { steps }, 'svg'))
  t.strictSame(texts, ['sql', 'COPY x FROM …', 'script', 'https://x.invalid/y.R'])
})

t.test('it needs no parameter, file or service, and shows no secret', async (t) => {
  const flow = [
    { from: 'postgres://ann:hunter2@db.invalid/dw', table: 'orders' },
    { lookup: 'https://hunter2@api.invalid/v1?code=hunter2', match: 'id', headers: { 'X-Key': 'hunter2' } },
    { lookup: `https://${'hunter2'.repeat(50)}@api.invalid/v2?to=a@hunter2`, match: 'id' },
    { lookup: 'postgres://ann:hunter2/hunter2@db.invalid/dw', query: "SELECT 'hunter2'", match: 'id' },
    { rules: `\${rules}` },
    { to: `kafka://\${env.NOT_SET}/out`, sasl: { mechanism: 'plain', username: 'ann', password: 'hunter2' } },
  ]
  for (const format of formats) {
    const text = await drawn(t, { params: { rules: { type: 'text' }, token: 'hunter2' }, flow }, format)
    t.notMatch(text, 'hunter2')
    t.match(unescaped(text), /postgres:\/\/db.invalid\/dw, table orders.*https:\/\/api.invalid\/v1.*\$\{rules\}/s)
  }
})

const tricky = ['</text><b>&amp;', '"] --> x["a', '\\N \\" \\', '`*a*` _b_ #35;', '%%{init}%% $$x$$', 'direction TB']
const labelled = {
  name: '<a>\u0001',
  flow: tricky.map((label, index) => ({ ...(index ? { limit: 1 } : { from: 'a\u0000b\ud800.csv' }), label })),
}

t.test('users’ text stays text in SVG and Mermaid', async (t) => {
  const svg = await drawn(t, labelled, 'svg')
  t.strictSame(new Set(svg.match(/(?<=<)\w+/g)), new Set(['svg', 'title', 'g', 'path', 'rect', 'text']))
  t.notMatch(svg, /[^\n\P{Cc}]|\p{Cs}|&(?!#\d+;)/u)
  t.strictSame(
    textsIn(svg).filter((text) => tricky.includes(text)),
    tricky,
  )
  const labels = (await drawn(t, labelled, 'mermaid')).match(/(?<=<br>).*(?=<br>)/g)
  t.strictSame(
    labels.map(unescaped),
    tricky.map((text) => text.replaceAll('$$', '$\u2060$')),
  )
  t.notMatch(labels.join('').replace(/#\d+;/g, ''), /["<>`*_#%$&\\[\]]/)
})

t.test('and Graphviz reads it back', async (t) => {
  if (!needs(t, { program: 'dot', debianPackage: 'graphviz' })) return
  const { stdout, stderr } = spawnSync('dot', ['-Tjson'], { input: await drawn(t, labelled, 'dot'), encoding: 'utf8' })
  t.equal(stderr, '')
  t.strictSame(
    JSON.parse(stdout).objects.map(({ _ldraw_ }) => _ldraw_.filter(({ text }) => text)[1].text),
    tricky,
  )
})

t.test('a hundred stages stay a page wide, and none covers another', async (t) => {
  const flow = [{ id: 'd-1', from: 'in.csv' }]
  for (let n = 0; n < 33; n++) {
    flow.push({ id: `f${n}`, input: `d${n - 1}`, filter: `n > ${n}` }, { id: `d${n}`, derive: { n } })
    flow.push({ input: `f${n}.reject`, to: `${n}.csv` })
  }
  const svg = await drawn(t, { flow }, 'svg')
  t.equal(boxesIn(svg).length, 100)
  t.strictSame(overlapsIn(boxesIn(svg)), [])
  t.ok(Number(/width="(\d+)"/.exec(svg)[1]) < 800)
})

t.test('a stage stays at its position, and the others find room', async (t) => {
  const flow = [
    { from: 'in.csv', position: { x: -400, y: 50 } },
    { id: 'f', filter: 'n > 1', position: { x: 0, y: 200 } },
    { to: 'a.csv' },
    { input: 'f.reject', to: 'b.csv' },
  ]
  const boxes = boxesIn(await drawn(t, { flow }, 'svg'))
  t.match(
    boxes.slice(0, 2),
    flow.slice(0, 2).map(({ position }) => position),
  )
  t.strictSame(overlapsIn(boxes), [])
  t.match(await drawn(t, { flow }, 'dot'), 'pos="-400,-50!"')
  const far = [{ from: 'a', position: { x: 1e308, y: 1e308 } }, { to: 'b' }, { to: 'c' }]
  t.strictSame(overlapsIn(boxesIn(await drawn(t, { flow: far }, 'svg'))), [])
  const heaped = flow.map((stage) => ({ ...stage, position: { x: 0, y: 0 } }))
  t.strictSame(overlapsIn(boxesIn(await drawn(t, { flow: heaped }, 'svg'))), [])
})

const steps = {
  steps: [
    { id: 'load', flow: [{ from: 'in.csv' }, { to: 'copy.csv' }] },
    { id: 'again', label: 'Once more', flow: [{ from: 'in.csv' }, { limit: 1 }, { to: 'one.csv' }] },
    {
      id: 'grant',
      needs: 'load',
      when: ':load.rows > 9',
      connection: 'sqlite:dw.db',
      sql: "ALTER USER ann PASSWORD 'hunter2'",
    },
    { id: 'tell', needs: ['again', 'load'], command: [process.execPath, '-e', '"hunter2"'] },
  ],
}

t.test('a job shows its steps, with each flow inside its own', async (t) => {
  const space = workspace(t, { 'job.yaml': stringify(steps), 'in.csv': 'n\n1\n2\n' })
  t.equal((await space.millrace(['run', 'job.yaml', '--report', 'report.json'])).status, 0)
  const [svg, mermaid, dot] = await Promise.all(
    formats.map((format) => drawJob(space.path('job.yaml'), { format, report: space.path('report.json') })),
  )
  t.notMatch(svg + mermaid + dot, 'hunter2')
  t.match(
    textsIn(svg).join('|'),
    /^flow\|load\|done.*\|2 rows\|flow\|Once more\|.*\|1 row\|sql\|grant\|ALTER USER ann PASSWORD …\|when :load.rows > 9\|skipped\|command\|tell\|/,
  )
  t.strictSame(mermaid.match(/s\d --> s\d/g), ['s0 --> s1', 's0 --> s2', 's1 --> s3', 's0 --> s3'])
  t.match(dot, 's0n1 -> s1n0 [ltail=cluster_s0, lhead=cluster_s1, minlen=2]')
})

// biome-ignore-all lint/suspicious/noTemplateCurlyInString: job files refer to parameters in this way
import { defineTask, FlowError, flow, job, load, RunError } from 'millrace'
import { collect } from 'millrace/testing'
import { Registry } from 'prom-client'
import t from 'tap'
import { failureOf, until } from '../support/flows.js'
import { needs } from '../support/needs.js'
import { cli } from '../support/workspace.js'
import { byStep, isAlive, jobSpace, log, quickly, sh, waitFor } from './support.js'

const outputs = (...lines) => sh('printf "%s\\n" "$@" > "$MILLRACE_OUTPUTS"', ...lines)

t.setTimeout(300_000)

t.test('steps wait for those that they need, and the others run side by side', async (t) => {
  const space = jobSpace(t, {
    steps: [
      { id: 'first', command: log('first') },
      { id: 'slow', wait: false, command: sh(`${waitFor('go')}; echo slow >> log.txt`) },
      { id: 'quick', command: sh('echo quick >> log.txt; touch go') },
      { id: 'last', needs: ['slow', 'quick'], command: log('last') },
    ],
  })
  t.match(await space.run(), { version: 1, name: 'job', run: 1, status: 'done', stages: [] })
  t.strictSame(space.lines(), ['first', 'quick', 'slow', 'last'])
})

t.test('after a failure no step starts, and one under way ends', async (t) => {
  let release
  const held = new Promise((resolve) => {
    release = resolve
  })
  const steps = [
    { id: 'beside', wait: false, task: () => held },
    { id: 'broken', task: () => Promise.reject(new Error('no luck')) },
    { id: 'after', needs: 'beside', task() {} },
  ]
  const error = await failureOf(job({ steps }).run({ onStep: ({ status }) => status === 'failed' && release() }))
  t.type(error, RunError)
  t.equal(error.message, 'step "broken": no luck')
  t.strictSame(byStep(error.report, 'status'), { beside: 'done', broken: 'failed', after: 'waiting' })
})

t.test('outputs are the parameters of later steps', async (t) => {
  const space = jobSpace(
    t,
    {
      connections: { dw: 'sqlite:dw.db' },
      steps: [
        { id: 'pick', command: outputs('file=in.csv', 'least=2', 'code=007', 'price=9.50', 'cap=10.00') },
        { id: 'load', flow: [{ from: '${pick.file}' }, { filter: 'n >= :pick.least' }, { to: 'dw', table: 't' }] },
        { id: 'sum', sql: 'SELECT sum(n) AS total, :pick.code AS code FROM t', connection: 'dw' },
        { id: 'none', when: ':load.rows = 0', command: outputs('n=1') },
        { when: ':none.n IS NULL AND :pick.price < :pick.cap', command: log('${sum.total} ${sum.code} ${load.read}') },
      ],
    },
    { 'in.csv': 'n\n1\n2\n3\n' },
  )
  const report = await space.run()
  t.strictSame(space.lines(), ['5 007 3'])
  t.match(byStep(report, 'status'), { none: 'skipped' })
  t.match(report.stages, [{ step: 'load', verb: 'from', rowsIn: 3 }])
})

t.test('one output can be both compared and filled in', async (t) => {
  const late = { from: 'sqlite:dw.db', query: 'SELECT * FROM t WHERE n <= :pick.n' }
  const stages = [
    late,
    { filter: "n > :pick.n - 2 AND DATE '2024-01-01' < :pick.day" },
    { to: '${pick.day}-${pick.n}.csv' },
  ]
  const space = jobSpace(t, {
    steps: [
      { id: 'pick', command: outputs('n=3', 'day=2024-05-06') },
      { when: ':pick.n > 0', flow: stages },
    ],
  })
  space.sqlite('CREATE TABLE t (n integer); INSERT INTO t VALUES (1), (2), (3), (4)')
  await space.run()
  t.strictSame(space.lines('2024-05-06-3.csv'), ['n', '2', '3'])
})

t.test('arguments keep their spelling, and a list gives one for each item', async (t) => {
  const space = jobSpace(
    t,
    `params: { all: [a b, c] }
steps:
  - command: [sh, -c, 'printf "%s\\n" "$@" "$N" > log.txt', sh, 1.10, 007, 1e3, True, null, '\${all}']
    env: { N: 0x10 }`,
  )
  await space.run()
  t.strictSame(space.lines(), ['1.10', '007', '1e3', 'True', 'null', 'a b', 'c', '0x10'])
})

t.test('a null output fills no path', async (t) => {
  const space = jobSpace(t, {
    steps: [{ id: 'a', when: false, command: ['true'] }, { command: log('in/${a.folder}') }],
  })
  t.match((await failureOf(space.run())).message, /\$\{a.folder\} is null/)
})

t.test('retry', async (t) => {
  t.test('tries again until it works or the tries are used up', async (t) => {
    const task = ({ attempt }) => (attempt < 3 ? Promise.reject(new Error(`try ${attempt}`)) : { attempt })
    const logged = []
    const report = await job({ steps: [{ task, retry: quickly(2) }] }).run({
      onLog: ({ message }) => logged.push(message),
    })
    t.match(report.steps, [{ attempts: 3, outputs: { attempt: 3 } }])
    t.strictSame(logged, ['trying again in 0.001 s', 'trying again in 0.002 s'])
    await t.rejects(job({ steps: [{ task, retry: quickly(1) }] }).run(), /try 2/)
  })

  t.test('repeats a transaction, but no statement that has committed', async (t) => {
    const sql = 'INSERT INTO t VALUES (1); INSERT INTO missing VALUES (1)'
    for (const [transaction, attempts, rows] of [
      [true, 3, 0],
      [false, 1, 1],
    ]) {
      const space = jobSpace(t, { steps: [{ sql, connection: 'sqlite:dw.db', transaction, retry: quickly(2) }] })
      space.sqlite('CREATE TABLE t (n)')
      t.match((await failureOf(space.run())).report.steps, [{ attempts }])
      t.equal(space.sqlite('SELECT * FROM t').length, rows)
    }
  })

  t.test('repeats no flow whose rows have left it', async (t) => {
    const batches = []
    const sink = (rows) => {
      batches.push(rows)
      throw new Error('half done')
    }
    const error = await failureOf(
      job({
        steps: [
          {
            flow: flow()
              .from([{ n: 1 }])
              .to(sink),
            retry: quickly(2),
          },
        ],
      }).run(),
    )
    t.same([batches.length, error.report.steps[0].attempts], [1, 1])
  })

  t.test('repeats a flow that has published nothing', async (t) => {
    const stages = [{ from: 'in.csv' }, { filter: 'n > 0' }, { to: 'sqlite:dw.db', table: 't' }]
    const space = jobSpace(t, { steps: [{ flow: stages, retry: quickly(1) }] }, { 'in.csv': 'n\n1\nx\n' })
    t.match((await space.run({ onLog: () => space.write('in.csv', 'n\n1\n2\n') })).steps, [{ attempts: 2 }])
    t.strictSame(space.sqlite('SELECT n FROM t'), [{ n: 1 }, { n: 2 }])
  })

  t.test('starts no task beside one that ignores its timeout', async (t) => {
    const error = await failureOf(
      job({ steps: [{ task: () => new Promise(() => {}), timeout: 5, retry: quickly(1) }] }).run(),
    )
    t.match(error.report.steps, [{ attempts: 1, error: /longer than its timeout of 0.005 s/ }])
  })
})

t.test('a whole process tree ends', { skip: process.platform !== 'linux' }, async (t) => {
  // One descendant ignores SIGTERM, and one has a process group of its own.
  const tree = sh(
    `(trap '' TERM; exec sleep 60) > /dev/null 2>&1 & a=$!; setsid sleep 60 & echo $$ $a $! > tmp; mv tmp pids; wait`,
  )
  const pidsIn = (space) => space.read('pids').trim().split(' ')

  t.test('at a timeout', async (t) => {
    const space = jobSpace(t, { steps: [{ id: 'tree', command: tree, timeout: '1s' }] })
    await t.rejects(space.run(), /step "tree": it took longer than its timeout of 1 s/)
    await until(() => !pidsIn(space).some(isAlive))
  })

  t.test('at SIGTERM, which the history and the exit status tell', async (t) => {
    const space = jobSpace(t, { steps: [{ command: tree }, { command: log('never') }] })
    const child = space.start([cli, 'run', 'job.yaml'])
    await until(() => space.has('pids'))
    child.kill('SIGTERM')
    t.equal(await new Promise((resolve) => child.on('exit', resolve)), 143)
    await until(() => !pidsIn(space).some(isAlive))
    t.match([await space.history(), space.lines().length], [[{ status: 'aborted' }], 0])
  })

  t.test('when Millrace is killed, and the lock is then free', async (t) => {
    const space = jobSpace(t, {
      steps: [{ command: sh('[ -e pids ] || { sleep 60 & echo $$ $! > tmp; mv tmp pids; wait; }') }],
    })
    const child = space.start([cli, 'run', 'job.yaml'])
    await until(() => space.has('pids'))
    t.match(await failureOf(space.run()), { name: 'FlowError', message: /the job job is running already/ })
    t.match(await space.history(), [{ status: 'running' }])
    child.kill('SIGKILL')
    await until(() => !pidsIn(space).some(isAlive))
    await space.run()
    t.match(await space.history(), [{ status: 'done' }, { status: 'killed' }])
  })
})

t.test('scripts in one folder each find their own input and the parameters', async (t) => {
  const script = `echo "$MILLRACE_PARAM_WHO $1 $(cat input_data.tsv | tr '\\t\\n' ':;')" >> log.txt`
  const step = (input) => ({ script: 'show.sh', interpreter: ['sh'], args: [input], input, wait: false })
  const files = { 'show.sh': script, 'a.csv': 'x,y\n1,2\n', 'b.jsonl': '{"z":3}\n' }
  const space = jobSpace(t, { params: { who: 'me' }, steps: [step('a.csv'), step('b.jsonl')] }, files)
  await space.run()
  t.strictSame(space.lines().sort(), ['me a.csv x:y;1:2;', 'me b.jsonl z;3;'])
  t.notOk(space.list().includes('input_data.tsv'))
  space.write('input_data.tsv', 'mine')
  await t.rejects(space.run(), /input_data.tsv is there already/)
  t.equal(space.read('input_data.tsv'), 'mine')
})

t.test('tasks are modules, commands, or what use brings', async (t) => {
  const space = jobSpace(
    t,
    {
      use: 'parts.mjs',
      tasks: {
        greet: { command: log('${settings.word} ${settings.whom}'), settings: { word: 'hello' }, summary: 'Greets.' },
      },
      steps: [
        { id: 'a', task: 'double', settings: { n: 4 } },
        { id: 'b', task: './plain.mjs' },
        { task: 'greet', settings: { whom: '${b.text}' } },
      ],
    },
    {
      'parts.mjs': `import { defineTask } from 'millrace'
        export const double = defineTask({ name: 'double', summary: 'Doubles.',
          settings: (z) => z.strictObject({ n: z.int().describe('Any integer.') }), run: ({ settings }) => ({ n: 2 * settings.n }) })`,
      'plain.mjs': "export default ({ params }) => ({ text: 'no ' + params['a.n'] })",
    },
  )
  await space.run()
  t.strictSame(space.lines(), ['hello no 8'])
  const [all, one] = await Promise.all(
    [['job.yaml'], ['double', '--job', 'job.yaml']].map((args) => space.millrace(['list', ...args])),
  )
  t.equal(all.stdout, 'Tasks:\n  greet   Greets.\n  double  Doubles.\n')
  t.match(one.stdout, /Settings:\n {2}n {2}integer {2}Any integer\./)
})

t.test('a job is built in JavaScript from flows and tasks', async (t) => {
  const count = defineTask({ name: 'count', run: ({ params }) => ({ at: new Date(0), rows: params['load.rows'] }) })
  const rows = collect()
  const loading = flow().from('nowhere.csv', { id: 'in' }).filter('n > :least').to('out.csv', { id: 'out' })
  const built = job({
    params: { least: 1 },
    use: [count],
    steps: [
      { id: 'load', flow: loading },
      { id: 'c', task: 'count' },
    ],
  })
  const report = await built.run({ replace: { 'load.in': [{ n: 1 }, { n: 2 }], 'load.out': rows } })
  t.strictSame(byStep(report, 'outputs').c, { at: '1970-01-01T00:00:00Z', rows: 1 })
  t.match(built.toJSON(), { steps: [{ flow: [{ from: 'nowhere.csv' }, { filter: 'n > :least' }] }, { task: 'count' }] })
  await t.rejects(built.run({ replace: { in: [] } }), /Write <step>.<stage>/)
  t.type(await failureOf(built.run({ resum: true })), FlowError)
})

t.test('the check takes no rows from a stream', async (t) => {
  const rows = []
  async function* source() {
    yield* [{ n: 1 }, { n: 2 }]
  }
  await job({
    steps: [
      { task() {} },
      {
        flow: flow()
          .from(source())
          .filter('n > 0')
          .to((some) => rows.push(...some)),
      },
    ],
  }).run()
  t.strictSame(rows, [{ n: 1 }, { n: 2 }])
})

t.test('each flow has a file of its own for the errors of the job', async (t) => {
  const step = (id) => ({ id, flow: [{ from: 'in.csv' }, { filter: 'n > 0' }, { to: 'discard' }] })
  const space = jobSpace(t, { errors: 'bad.csv', steps: [step('a'), step('b')] }, { 'in.csv': 'n\nx\n' })
  t.match(byStep(await space.run(), 'outputs'), { a: { errors: 1, rows: 0 } })
  t.same([space.lines('bad.a.csv').length, space.lines('bad.b.csv').length], [2, 2])
})

t.test('resume', async (t) => {
  const steps = [
    { id: 'a', command: sh('echo a >> log.txt; echo n=9007199254740993 > "$MILLRACE_OUTPUTS"') },
    { id: 'b', command: ['test', '-e', 'mended'] },
    { id: 'c', command: log('${a.n} ${day}') },
  ]
  const space = jobSpace(t, { params: { day: 1 }, steps })
  await t.rejects(space.run({ params: { day: 2 } }), /step "b": test exited with status 1/)
  space.write('mended', '')
  await t.rejects(space.run({ resume: true }), /run 1 cannot be resumed, since its day was 2/)
  space.save({ params: { day: 1 }, steps: steps.with(0, { id: 'a', command: log('other') }) })
  await t.rejects(space.run({ resume: true, params: { day: 2 } }), /job.yaml:4:5: step "a": it has changed since run 1/)
  space.save({ params: { day: 1 }, steps })
  t.match(await space.millrace(['run', 'job.yaml', '--resume', '-p', 'day=2', '--report', 'r.json']), { status: 0 })
  t.strictSame(space.lines(), ['a', '9007199254740993 2'])
  t.match(JSON.parse(space.read('r.json')).steps, [
    { resumed: true, outputs: { n: '9007199254740993' } },
    { attempts: 1 },
  ])

  const [runs, one] = await Promise.all([[], ['2']].map((args) => space.millrace(['history', 'job.yaml', ...args])))
  t.match(runs.stdout, /^run .*\n +2 .* done +day=2\n +1 .* failed +day=2 +step "b": test exited with status 1\n$/)
  t.match(one.stdout, /\na +done earlier +1 .* n=9007199254740993\nb +done/)
  await space.run({ resume: true })
  t.equal(space.lines().length, 4, 'after a success it starts over')
})

t.test('queue', async (t) => {
  t.test('a job that is waiting is not queued again', async (t) => {
    const space = jobSpace(t, {
      steps: [{ queue: 'b.yaml' }, { queue: 'c.yaml' }, { queue: './b.yaml' }, { command: log('a') }],
    })
    for (const name of 'bc')
      space.save({ steps: [{ command: log(name) }, { queue: 'd.yaml', params: { n: 1 } }] }, `${name}.yaml`)
    space.save({ params: { n: { type: 'int' } }, steps: [{ command: log('d${n}') }] }, 'd.yaml')
    t.match((await space.run()).queued, [{ name: 'b' }, { name: 'c' }, { name: 'd' }])
    t.strictSame(space.lines(), ['a', 'b', 'c', 'd1'])
  })

  t.test('it waits for a run elsewhere, once', async (t) => {
    const space = jobSpace(t, { steps: [{ command: sh(`touch started; ${waitFor('go')}; echo job >> log.txt`) }] })
    const running = space.run()
    await until(() => space.has('started'))
    const queuers = ['a', 'b'].map(async (name) =>
      (await load(space.save({ steps: [{ queue: 'job.yaml' }] }, `${name}.yaml`))).run(),
    )
    t.strictSame((await Promise.race(queuers)).queued, [])
    space.write('go', '')
    await Promise.all([running, ...queuers])
    t.strictSame(space.lines(), ['job', 'job'])
  })

  t.test('a failed job queues nothing, and a failed queue is resumed where it stood', async (t) => {
    const space = jobSpace(t, { steps: [{ queue: 'b.yaml' }, { queue: 'c.yaml' }, { command: ['test', '-e', 'one'] }] })
    space.save({ steps: [{ command: log('b') }] }, 'b.yaml')
    space.save({ steps: [{ command: log('c') }, { id: 'x', command: ['test', '-e', 'two'] }] }, 'c.yaml')
    await t.rejects(space.run())
    t.strictSame(space.lines(), [])
    space.write('one', '')
    await t.rejects(space.run({ resume: true }), /queued job c.yaml: step "x"/)
    space.write('two', '')
    await space.run({ resume: true })
    t.strictSame(space.lines(), ['b', 'c'])
  })

  t.test('a cycle needs a when, and has a limit', async (t) => {
    const count = { id: 'count', command: sh('echo x >> log.txt; echo n=$(wc -l < log.txt) > "$MILLRACE_OUTPUTS"') }
    const space = jobSpace(t, { steps: [count, { queue: 'b.yaml' }] })
    space.save({ steps: [{ queue: 'job.yaml' }] }, 'b.yaml')
    await t.rejects(space.run(), /it would never end: job.yaml queues b.yaml queues job.yaml/)
    space.save({ steps: [count, { queue: 'job.yaml', when: ':count.n < 3' }] })
    await space.run()
    t.equal(space.lines().length, 3)
    space.save({ steps: [count, { queue: 'job.yaml', when: ':count.n > 0', max: 2 }] })
    await t.rejects(space.run(), /job.yaml has been queued more than 2 times in a row/)
  })
})

t.test('secrets reach no log, error, report or state', async (t) => {
  const secrets = ['s3cr3t-from-env', 'p@ss/in-url', 'given-as-param', 'issued-by-a-step']
  Object.assign(process.env, {
    JOB_API_KEY: secrets[0],
    JOB_DW: `postgres://u:${encodeURIComponent(secrets[1])}@127.0.0.1:1/d`,
  })
  const space = jobSpace(
    t,
    {
      params: { password: { type: 'text' } },
      connections: { dw: '${env.JOB_DW}' },
      steps: [
        { id: 'login', command: sh('echo "token=$(cat issued)" > "$MILLRACE_OUTPUTS"') },
        { id: 'copy', command: outputs('echoed=${env.JOB_API_KEY}') },
        {
          id: 'use',
          command: sh(
            'echo "$@" >&2; echo "$@" > log.txt; test -e mended',
            '${copy.echoed}',
            '${env.JOB_DW}',
            '${password}',
            '${login.token}',
          ),
        },
      ],
    },
    { issued: secrets[3] },
  )
  const shown = []
  const options = {
    params: { password: secrets[2] },
    onLog: (entry) => shown.push(entry),
    onStep: (step) => shown.push(step),
  }
  const error = await failureOf(space.run(options))
  t.match(error.message, 'Its last words:\n    *** postgres://u:***@127.0.0.1:1/d *** ***')
  const given = space.read('log.txt')
  space.write('mended', '')
  const report = await space.run({ ...options, resume: true })
  t.equal(space.read('log.txt'), given, 'a resumed step gets them all the same')
  const stored = ['runs', 'steps', 'marks'].map((table) =>
    space.sqlite(`SELECT * FROM millrace_${table}`, '.millrace/state.db'),
  )
  const all = JSON.stringify([shown, error.message, error.report, report, await space.history(), stored])
  t.strictSame(
    [...secrets, encodeURIComponent(secrets[1])].filter((secret) => all.includes(secret)),
    [],
  )
})

t.test('state', async (t) => {
  const space = jobSpace(t, { flow: [{ from: 'generate:orders', rows: 1 }, { to: 'discard' }] })
  t.notOk('steps' in (await space.run()))
  t.strictSame([await space.history(), space.list()], [[], ['job.yaml']], 'a plain flow keeps none')
  space.save({ steps: [{ command: ['true'] }] })
  await space.check()
  t.strictSame(space.list(), ['job.yaml'], 'a check makes none')
  await space.run()
  space.sqlite('UPDATE millrace_state SET version = 2', '.millrace/state.db')
  await t.rejects(space.run(), /has version 2, and this release reads version 1/)
})

t.test('a step can end while another writes to the SQLite file that has the state', async (t) => {
  const location = `sqlite:${jobSpace(t, '').path('dw.db')}`
  let [hasStarted, isWriting, hasEnded] = []
  async function writer({ database }) {
    await database.execute('CREATE TABLE t (n)')
    isWriting = true
    await until(() => hasEnded)
  }
  async function other() {
    hasStarted = true
    await until(() => isWriting)
    hasEnded = true
  }
  const steps = [
    { id: 'other', wait: false, task: other },
    { task: () => until(() => hasStarted) },
    { id: 'writer', task: writer, connection: location },
  ]
  t.match(await job({ name: 'both', state: location, steps }).run(), { status: 'done' })
})

t.test('the faults of every step are found before the first starts', async (t) => {
  const space = jobSpace(
    t,
    `schedule: every night
steps:
  - id: load
    flow: [{ from: in.csv }, { filter: m > 1 }, { to: out.csv }]
  - command: [touch, ran]
  - command: [no-such-program]
  - script: report.R
  - task: audit
  - sql: SELECT :load.rws
    connection: sqlite:dw.db
  - procedure: roll_up
    connection: sqlite:dw.db
  - queue: next.yaml
  - command: [echo]
    when: rows > 0
  - flow: [{ from: out.csv }, { filter: n > }, { to: discard }]`,
    { 'in.csv': 'n\n1\n' },
  )
  for (const command of ['check', 'run']) {
    const { status, stderr } = await space.millrace([command, 'job.yaml'])
    t.strictSame(stderr.match(/(?<=^job.yaml:)\d+/gm).map(Number), [1, 4, 6, 7, 8, 9, 12, 13, 15, 16])
    t.same([status, space.list()], [2, ['in.csv', 'job.yaml']])
  }
})

t.test('a step that is skipped may lack its input', async (t) => {
  const full = { id: 'full', when: ':all', flow: [{ from: 'full.csv' }, { to: 'discard' }] }
  const space = jobSpace(t, { params: { all: false }, steps: [full] })
  t.match(await space.run(), { steps: [{ status: 'skipped' }] })
  await t.rejects(space.check({ params: { all: true } }), /full.csv/)
})

t.test('Python and Node scripts get their rows, and give outputs', async (t) => {
  if (!needs(t, { program: 'python3', debianPackage: 'python3' })) return
  const files = {
    'in.csv': 'n,text\n1,"a\tb"\n',
    'a.py': `import csv, os
row = next(csv.DictReader(open('input_data.tsv'), delimiter='\\t'))
print('length=%d' % len(row['text']), file=open(os.environ['MILLRACE_OUTPUTS'], 'w'))`,
    'b.cjs': "require('fs').writeFileSync('log.txt', process.env.MILLRACE_PARAM_A_LENGTH)",
  }
  const space = jobSpace(t, { steps: [{ id: 'a', script: 'a.py', input: 'in.csv' }, { script: 'b.cjs' }] }, files)
  await space.run()
  t.strictSame(space.lines(), ['3'])
})

t.test('a secret is known by the end of its name, and on each of its lines', async (t) => {
  const params = { db_password: 'hunter22', signing_secret: 'first line\nsecond line' }
  const space = jobSpace(t, { params, steps: [{ command: ['echo', '${db_password}', '${signing_secret}'] }] })
  const logged = []
  await space.run({ onLog: ({ message }) => logged.push(message) })
  t.strictSame(logged, ['*** ***', '***'])
  t.strictSame((await space.history())[0].params, { db_password: '***', signing_secret: '***' })
})

t.test('a schedule outlasts a failure, and has metrics', async (t) => {
  const [stop, registry, outcomes] = [new AbortController(), new Registry(), []]
  const task = () => outcomes.length === 0 && Promise.reject(new Error('not yet'))
  const steps = [
    { id: 'try', task },
    { id: 'rows', flow: [{ from: [{ n: 1 }], id: 'in' }, { to: 'discard' }] },
  ]
  const onRun = (outcome) => outcomes.push(outcome.status ?? outcome.message) === 3 && stop.abort()
  await job({ schedule: '10ms', steps }).runScheduled({ signal: stop.signal, metrics: registry, onRun })
  t.strictSame(outcomes, ['step "try": not yet', 'done', 'done'])
  const text = await registry.metrics()
  for (const line of [
    'millrace_job_runs_total{job_name="unnamed",status="done"} 2',
    'millrace_job_running{job_name="unnamed"} 0',
    'millrace_step_runs_total{job_name="unnamed",step="try",status="failed"} 1',
    'millrace_step_duration_seconds_count{job_name="unnamed",step="rows"} 2',
    'millrace_rows_in_total{flow="unnamed",stage="in"} 2',
  ]) {
    t.match(text, line)
  }
})

t.test('run --scheduled serves its metrics between runs, and ends at SIGTERM', async (t) => {
  const space = jobSpace(t, { schedule: '1d', flow: [{ from: 'generate:orders', rows: 3 }, { to: 'discard' }] })
  const child = space.start([cli, 'run', 'job.yaml', '--scheduled', '--metrics', '0'])
  let said = ''
  child.stderr.on('data', (text) => {
    said += text
  })
  await until(() => said.split('the next run is at').length > 2)
  const [url] = /http:\S+/.exec(said)
  t.match(await (await fetch(url)).text(), /millrace_job_last_success_timestamp_seconds\{job_name="job"\} \d/)
  t.equal((await fetch(new URL('/readyz', url))).status, 200)
  child.kill('SIGTERM')
  t.equal(await new Promise((resolve) => child.on('exit', resolve)), 0)
})

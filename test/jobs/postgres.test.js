// biome-ignore-all lint/suspicious/noTemplateCurlyInString: job files refer to parameters in this way
import { join } from 'node:path'
import { job } from 'millrace'
import pg from 'pg'
import t from 'tap'
import { postgresMaker } from '../support/databases.js'
import { failureOf, until } from '../support/flows.js'
import { needsPostgres, startPostgres } from '../support/postgres.js'
import { cli, root } from '../support/workspace.js'
import { byStep, jobSpace, log, quickly, sh, waitFor } from './support.js'

t.setTimeout(300_000)

t.test('jobs on PostgreSQL', { timeout: 300_000 }, async (t) => {
  if (!needsPostgres(t)) return
  const server = await startPostgres()
  t.teardown(() => server.close())
  const fresh = postgresMaker(server)

  /** A job whose connection `dw` has a table `t`, and whatever `setUp` makes. */
  async function onWarehouse(t, setUp, spec, files) {
    const { location, sql } = await fresh()
    await sql(`CREATE TABLE t (n integer); ${setUp}`)
    const space = jobSpace(t, { connections: { dw: location }, ...spec }, files)
    return {
      ...space,
      location,
      sql,
      numbers: async (table = 't') => (await sql(`SELECT n FROM ${table} ORDER BY n`)).map(({ n }) => n),
      die: async (point) =>
        t.match(await space.node([join(root, 'test/jobs/dying-run.js'), 'job.yaml', point]), { status: 'SIGKILL' }),
    }
  }
  const call = (procedure, params, more) => ({ id: procedure, procedure, params, connection: 'dw', ...more })

  t.test('procedures and functions take parameters and give outputs', async (t) => {
    const routines = `
      CREATE PROCEDURE split(whole numeric, OUT half numeric, INOUT note text, extra integer DEFAULT 0, last text DEFAULT '')
        LANGUAGE plpgsql AS $$ BEGIN half := round(whole / 2, 2) + extra; note := note || last; END $$;
      CREATE FUNCTION twice(bigint) RETURNS bigint LANGUAGE sql AS 'SELECT 2 * $1';
      CREATE FUNCTION many(upto integer) RETURNS TABLE (n integer) LANGUAGE sql AS 'SELECT generate_series(1, upto)';
      CREATE FUNCTION joined(VARIADIC words text[]) RETURNS text LANGUAGE sql AS $$ SELECT array_to_string(words, '|', '-') $$;
      CREATE FUNCTION latest(times timestamptz[]) RETURNS timestamptz LANGUAGE sql AS 'SELECT max(at) FROM unnest(times) at';
      CREATE FUNCTION quiet() RETURNS void LANGUAGE sql AS 'INSERT INTO t VALUES (1)'`
    const { location, numbers } = await onWarehouse(t, routines, {})
    const steps = [
      call('split', { whole: '0.30', note: "'); --", last: '!' }),
      call('twice', [4503599627370497n]),
      call('many', { upto: 3 }),
      call('joined', [['a,"b"', '\\', null, 'NULL']]),
      call('latest', [[new Date(0), new Date(1500)]]),
      call('quiet'),
    ]
    t.match(byStep(await job({ connections: { dw: location }, steps }).run(), 'outputs'), {
      split: { half: '0.15', note: "'); --!" },
      twice: { result: 9007199254740994n },
      many: { rows: 3 },
      joined: { result: 'a,"b"|\\|-|NULL' },
      latest: { result: /^1970-01-01T00:00:01.50*Z$/ },
    })
    t.strictSame(await numbers(), [1])
  })

  t.test('a kept parameter and an output keep their microseconds', async (t) => {
    const tick = `CREATE PROCEDURE tick(INOUT at timestamptz) LANGUAGE plpgsql AS $$ BEGIN at := at + interval '1 microsecond'; END $$`
    const steps = [
      call('tick', { at: '2024-01-01T00:00:00Z' }, { keep: 'at' }),
      { id: 'seen', connection: 'dw', sql: "SELECT to_char(CAST(:tick.at AS timestamptz), 'US') AS micro" },
      { id: 'passed', connection: 'dw', procedure: 'tick', params: ['${tick.at}'] },
    ]
    const space = await onWarehouse(t, tick, { steps })
    await space.run()
    t.match(byStep(await space.run(), 'outputs'), { seen: { micro: '000002' }, passed: { at: /00\.000003Z$/ } })
  })

  t.test('a procedure that commits needs transaction: false, and is then not tried again', async (t) => {
    const halfway = `CREATE PROCEDURE halfway() LANGUAGE plpgsql AS $$ BEGIN INSERT INTO t VALUES (1); COMMIT; RAISE 'broken'; END $$`
    for (const [transaction, attempts, rows, error] of [
      [true, 2, [], /transaction: false/],
      [false, 1, [1], /broken/],
    ]) {
      const space = await onWarehouse(t, halfway, { steps: [call('halfway', {}, { transaction, retry: quickly(1) })] })
      t.match((await failureOf(space.run())).report.steps, [{ attempts, error }])
      t.strictSame(await space.numbers(), rows)
    }
  })

  t.test('a call that cannot work is refused before the first step', async (t) => {
    const steps = [
      { flow: [{ from: 'generate:orders', rows: 1 }, { to: 'out.csv' }] },
      call('twice', { m: 1 }),
      call('twice', {}, { id: 'bare' }),
      call('twice', { n: ':bare.result' }, { id: 'colon' }),
      call('absent', {}, { needs: [] }),
    ]
    const space = await onWarehouse(
      t,
      "CREATE FUNCTION twice(n integer) RETURNS integer LANGUAGE sql AS 'SELECT 2 * n'",
      { steps },
    )
    const { name, message } = await failureOf(space.run())
    for (const fault of [
      'no parameter m',
      'needs a value for n',
      'Write ${bare.result}',
      'no procedure or function absent',
    ]) {
      t.match(message, fault)
    }
    t.same([name, space.list()], ['FlowError', ['job.yaml']])
  })

  t.test('a timeout ends the statement on the server, and undoes the step', async (t) => {
    const space = await onWarehouse(t, '', {
      steps: [{ sql: 'INSERT INTO t VALUES (1); SELECT pg_sleep(600)', connection: 'dw', timeout: 300 }],
    })
    await t.rejects(space.run(), /longer than its timeout/)
    await until(
      async () => (await server.query("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'")).length === 0,
    )
    t.strictSame(await space.numbers(), [])
  })

  const insert = { id: 'add', sql: 'INSERT INTO t VALUES (1) RETURNING n', connection: 'dw' }
  const copy = (...sinks) => ({ id: 'copy', flow: [{ from: 'in.csv', columns: { n: 'int' } }, ...sinks] })
  const toTable = { to: 'dw', table: 't' }
  const files = { 'in.csv': 'n\n1\nx\n' }

  t.test('a commit whose answer is lost is not repeated by a retry', async (t) => {
    const { query } = pg.Client.prototype
    t.teardown(() => Object.assign(pg.Client.prototype, { query }))
    for (const step of [insert, { ...copy(toTable), errors: 'bad.csv' }]) {
      const space = await onWarehouse(t, '', { steps: [{ ...step, retry: quickly(2) }] }, files)
      pg.Client.prototype.query = function (...args) {
        if (args[0] !== 'COMMIT') return query.apply(this, args)
        pg.Client.prototype.query = query
        return query
          .apply(this, args)
          .then(() => Promise.reject(Object.assign(new Error('reset'), { code: 'ECONNRESET' })))
      }
      t.match(await space.run(), { steps: [{ status: 'done', outputs: { rows: 1 } }] })
      t.same([await space.numbers(), pg.Client.prototype.query === query], [[1], true])
    }
  })

  t.test('killed between its table and its files, a flow resumes with the files alone', async (t) => {
    const steps = [copy(toTable, { to: 'sqlite:dw.db', table: 't' }, { to: 'out.csv' })]
    const space = await onWarehouse(t, '', { errors: 'bad.csv', steps }, files)
    await space.die('after:1')
    t.notOk(space.has('out.csv'))
    space.write('in.csv', 'n\n1\n2\nx\n')
    await t.rejects(space.run({ resume: true }), /an attempt that read 2 rows and set 1 aside, but this one read 3/)
    space.write('in.csv', files['in.csv'])
    await space.run({ resume: true })
    t.strictSame([await space.numbers(), space.sqlite('SELECT n FROM t')], [[1], [{ n: 1 }]])
    t.strictSame([space.lines('out.csv'), space.lines('bad.csv').length], [['n', '1'], 2])
    await space.run({ resume: true })
    t.strictSame(await space.numbers(), [1, 1], 'the next night is a new load')
  })

  t.test('killed between its sink and its mark, an incremental flow repeats and loses nothing', async (t) => {
    const source = { from: 'dw', table: 'source', incremental: 'n' }
    const setUp = 'CREATE TABLE source AS SELECT 1 AS n'
    for (const point of ['before:1', 'after:1']) {
      const space = await onWarehouse(t, setUp, { errors: 'bad.csv', flow: [source, toTable] })
      await space.die(point)
      await space.sql('INSERT INTO source VALUES (1), (2)')
      await space.run()
      t.strictSame(await space.numbers(), [1, 1, 2], point)
    }
  })

  t.test('a step that has written is not run again for the secret that it gave', async (t) => {
    const issue = { ...insert, sql: 'INSERT INTO t VALUES (1) RETURNING md5(n::text) AS token' }
    const space = await onWarehouse(t, '', { steps: [issue, { command: ['false', '${add.token}'] }] })
    await t.rejects(space.run(), /exited with status 1/)
    await t.rejects(space.run({ resume: true }), /add.token is a secret/)
    t.strictSame(await space.numbers(), [1])
  })

  t.test('a user who may not make the table of receipts still runs, and is told', async (t) => {
    const space = await onWarehouse(t, '', {})
    await space.sql(`CREATE ROLE clerk LOGIN; GRANT INSERT, SELECT ON t TO clerk;
      DO $$ BEGIN EXECUTE format('GRANT USAGE ON SCHEMA %I TO clerk', current_schema()); END $$`)
    space.save({ connections: { dw: space.location.replace('millrace@', 'clerk@') }, steps: [insert] })
    const logged = []
    await space.run({ onLog: (entry) => logged.push(entry) })
    t.match([await space.numbers(), logged], [[1], [{ level: 'warn', message: /no receipt/ }]])
  })

  const held = { id: 'held', command: sh(`touch started; ${waitFor('go')}`) }

  t.test('state on a server locks a job for every folder, and a crash frees it', async (t) => {
    const spec = { name: 'shared', state: 'dw', steps: [insert, held] }
    const here = await onWarehouse(t, '', spec)
    const there = jobSpace(t, here.read('job.yaml'), { go: '' })
    const child = here.start([cli, 'run', 'job.yaml'])
    await until(() => here.has('started'))
    await t.rejects(there.run(), /the job shared is running already/)
    child.kill('SIGKILL')
    await until(async () => (await there.history())[0].status === 'killed')
    t.match(await there.run({ resume: true }), { run: 2, steps: [{ resumed: true }, { status: 'done' }] })
    t.strictSame([await here.numbers(), there.has('.millrace')], [[1], false])
  })

  t.test('a run outlasts a restart of the server, unless another has taken its lock meanwhile', async (t) => {
    for (const isOvertaken of [false, true]) {
      const space = await onWarehouse(t, '', { name: 'restart', state: 'dw', steps: [held, insert] })
      const running = space.run().catch((error) => error)
      await until(() => space.has('started'))
      await server.restart()
      if (isOvertaken) await jobSpace(t, space.read('job.yaml'), { go: '' }).run()
      space.write('go', '')
      t.match(await running, isOvertaken ? { message: /lost its lock/ } : { status: 'done' })
      t.strictSame(await space.numbers(), [1])
    }
  })

  t.test('a stop ends a run whose state is out of reach', async (t) => {
    const space = await onWarehouse(t, '', { name: 'cut-off', state: 'dw', steps: [held] })
    const stop = new AbortController()
    const running = failureOf(space.run({ signal: stop.signal }))
    await until(() => space.has('started'))
    await server.stop()
    stop.abort()
    t.match(await running, { name: 'AbortError' })
    await server.start()
  })

  t.test('steps side by side share their database with the state', async (t) => {
    const steps = [1, 2, 3, 4].map((n) => ({ id: n, needs: [], connection: 'dw', sql: `INSERT INTO t VALUES (${n})` }))
    const space = await onWarehouse(t, '', { name: 'wide', state: 'dw', steps: [...steps, { command: log('x') }] })
    const logged = []
    await space.run({ onLog: (entry) => logged.push(entry) })
    t.strictSame([await space.numbers(), logged], [[1, 2, 3, 4], []])
  })
})

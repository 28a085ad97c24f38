// What a job costs beyond its work. A step's cost is the difference between a long job and a short one.
import { mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import Libsql from 'libsql'
import { stringify } from 'yaml'
import { queryPostgres, startPostgres } from '../../test/support/postgres.js'
import { millrace } from '../harness/contenders.js'
import { dataFolder } from '../harness/inputs.js'
import { measure } from '../harness/measure.js'

const STEPS = 100
const ROUNDS = 3

async function medianSeconds(spec, folder) {
  const contender = {
    ...millrace('run', 'job.yaml'),
    files: {
      'job.yaml': stringify(spec, { aliasDuplicateObjects: false }),
      'nothing.mjs': 'export default () => {}',
      'one.csv': 'n\n1\n',
    },
  }
  // The first run makes the state, and for an incremental flow reads the table.
  await measure(contender, folder)
  const times = []
  for (let round = 0; round < ROUNDS; round++) times.push((await measure(contender, folder)).seconds)
  return times.sort((a, b) => a - b)[ROUNDS >> 1]
}

async function stepCosts(postgres, folder) {
  const steps = {
    task: { task: './nothing.mjs' },
    command: { command: ['true'] },
    flow: { flow: [{ from: 'one.csv' }, { to: 'discard' }] },
    'SQLite statement': { sql: 'SELECT 1', connection: 'sqlite:dw.db' },
    'PostgreSQL statement': { sql: 'SELECT 1', connection: postgres },
  }
  const costs = []
  for (const [contender, step] of Object.entries(steps)) {
    const secondsOf = (count) => medianSeconds({ steps: Array(count).fill(step) }, folder)
    costs.push({ contender, seconds: ((await secondsOf(1 + STEPS)) - (await secondsOf(1))) / STEPS })
  }
  return costs
}

async function idleRuns(postgres, folder, rows) {
  const table = `CREATE TABLE events (id bigint PRIMARY KEY, note text);
    WITH RECURSIVE ids(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < ${rows})
    INSERT INTO events SELECT id, 'note ' || id FROM ids; ANALYZE events`
  new Libsql(join(folder, 'source.db')).exec(table)
  await queryPostgres(postgres, table)
  const runs = []
  for (const [contender, from] of Object.entries({ SQLite: 'sqlite:source.db', PostgreSQL: postgres })) {
    const flow = [
      { from, table: 'events', incremental: 'id' },
      { to: 'sqlite:dw.db', table: contender },
    ]
    runs.push({ contender, seconds: await medianSeconds({ flow }, folder) })
  }
  return runs
}

export default async function ({ rows, isWanted, report }) {
  const server = await startPostgres()
  const folder = mkdtempSync(join(dataFolder, 'steps-'))
  const figures = {
    'One more step': () => stepCosts(server.url, folder),
    [`An incremental run with nothing new, ${rows.toLocaleString('en')} rows`]: () =>
      idleRuns(server.url, folder, rows),
  }
  try {
    for (const [name, take] of Object.entries(figures)) if (isWanted(name)) report(name, await take())
  } finally {
    await server.close()
    rmSync(folder, { recursive: true })
  }
  return []
}

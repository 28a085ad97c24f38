// Runs a job file, and kills itself at one point: `start:<step>`, or `before:<n>` or `after:<n>` a commit to PostgreSQL.
import { load } from 'millrace'
import pg from 'pg'

const [path, point] = process.argv.slice(2)
const dieAt = (here) => here === point && process.kill(process.pid, 'SIGKILL')

let commits = 0
const { query } = pg.Client.prototype
pg.Client.prototype.query = function (...args) {
  if (args[0] !== 'COMMIT') return query.apply(this, args)
  const commit = ++commits
  dieAt(`before:${commit}`)
  return query.apply(this, args).finally(() => dieAt(`after:${commit}`))
}

const job = await load(path)
await job.run({ onStep: ({ id, status }) => dieAt(`${status === 'running' ? 'start' : 'end'}:${id}`) })
console.log(commits)

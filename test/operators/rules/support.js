import { flow, load } from 'millrace'
import { failureOf } from '../../support/flows.js'
import { workspace } from '../../support/workspace.js'

/** Runs rows through a rule set, and gives what left by each port. */
export async function judged(source, set, { from, run, details = true, ...options } = {}) {
  const ports = { out: [], reject: [], error: [], ...(details && { details: [] }) }
  const whole = flow()
  const stage = whole.from(source, from).rules(set, { id: 'checked', ...options })
  for (const [port, rows] of Object.entries(ports)) stage.port(port).to((some) => void rows.push(...some))
  return { ...ports, report: await whole.run(run) }
}

/** The message with which a job is refused, whose rules are in the first of `files`. */
export async function refusalOf(t, files, options = '') {
  const job = `flow:\n  - from: in.csv\n  - { id: r, rules: ${Object.keys(files)[0]}, ${options} }\n  - to: out.csv\n`
  const space = workspace(t, { 'job.yaml': job, 'in.csv': 'id,fee,country\n1,2,BE\n', ...files })
  const error = await failureOf((await load(space.path('job.yaml'))).run())
  t.equal(error.name, 'FlowError')
  t.notOk(space.list().includes('out.csv'))
  return error.message.replaceAll(`${space.folder}/`, '')
}

/** The first line of each fault in a message. */
export const headingsOf = (message) =>
  message.split('\n\n').map((fault) => fault.split('\n')[0].replace('stage "r": ', ''))

export const group = (id, check, more) => ({ id, all: [{ id: 'rule', check }], ...more })

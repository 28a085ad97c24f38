// One flow under faults: numbered records in, and Kafka's Java client to count what comes out.

import { setTimeout as sleep } from 'node:timers/promises'
import { PATIENCE, startMember } from './kafka-members.js'
import { uniqueName } from './kafka-peer.js'
import { eventually } from './kafka-programs.js'
import { workspace } from './workspace.js'

export const DELIVERIES = ['at-least-once', 'exactly-once']
const KEYS = 23
/** The Java producer then keeps its order through a change of leader, and sends a small feed in one go. */
const IN_ORDER = { 'max.in.flight.requests.per.connection': 1, 'linger.ms': 1000 }

export const sumOf = (numbers) => numbers.reduce((sum, each) => sum + each, 0)
const idIn = (text) => Number(/^\{"n":(\d+)/.exec(text)?.[1])
const fateOf = (id) => (id % 17 === 16 ? 'dead' : id % 3 === 0 ? 'rejects' : 'passed')

/** Records `{"n":id}`, of which some are not JSON. Each key stays on one partition. */
export const numberedRecords = (count, { from = 0, padding = 0 } = {}) =>
  Array.from({ length: count }, (_, i) => from + i).map((id) => ({
    key: `k${id % KEYS}`,
    value: `{"n":${id},"text":"${'x'.repeat(padding)}"${fateOf(id) === 'dead' ? '' : '}'}`,
  }))

/** What is wrong with the ids that an output has. Each of `sequences` has an order of its own. */
export function faultsIn(sequences, expected) {
  const [seen, doubled, disordered] = [new Set(), [], []]
  for (const ids of sequences) {
    const [here, newest] = [new Set(), new Map()]
    for (const id of ids) {
      if (seen.has(id)) doubled.push(id)
      if (!here.has(id) && id < newest.get(id % KEYS)) disordered.push(id)
      if (!here.has(id)) newest.set(id % KEYS, id)
      here.add(id)
      seen.add(id)
    }
  }
  const wanted = new Set(expected)
  const lost = expected.filter((id) => !seen.has(id))
  return { lost, doubled, disordered, stray: [...seen].filter((id) => !wanted.has(id)) }
}

/** A module around the text of a function, which may use these imports. */
const moduleOf = (map) => `
  import { existsSync, writeFileSync } from 'node:fs'
  import { setTimeout as sleep } from 'node:timers/promises'
  export default ${map}`

/**
 * `job.yaml` filters a topic into another, with topics for its rejects and dead letters, and at least once also a file
 * for each copy. `mapped.yaml` is the same with the function `map` first. `source` and `sink` are further options.
 */
export async function startTrial(t, kafka, delivery, { partitions = 6, source, sink, map, padding } = {}) {
  const { peer } = kafka
  const at = (topic) => `kafka://${kafka.brokers.join()}/${topic}`
  const topics = { input: await peer.createTopic('in', { partitions }) }
  for (const name of ['passed', 'rejects', 'dead']) topics[name] = await peer.createTopic(name, { partitions: 2 })
  const [group, isExact] = [uniqueName('g'), delivery === 'exactly-once']
  const to = (name) => ({ to: at(topics[name]), transactionTimeout: '3s', ...sink })
  const job = {
    name: group,
    delivery,
    errors: to('dead'),
    flow: [
      { from: at(topics.input), sessionTimeout: '3s', ...source },
      { id: 'sieve', filter: 'n % 3 > 0' },
      to('passed'),
      { input: 'sieve.reject', ...to('rejects') },
      ...(isExact ? [] : [{ input: 'sieve', to: 'passed-{instance}.jsonl' }]),
    ],
  }
  const files = workspace(t, {
    'job.yaml': JSON.stringify(job),
    'mapped.yaml': JSON.stringify({ ...job, flow: job.flow.toSpliced(1, 0, { map: './map.mjs' }) }),
    'map.mjs': moduleOf(map),
  })
  const [members, nodeFlags] = [[], []]
  let [fed, isFeeding, feeding, feedingError] = [0, false]

  async function feed(count) {
    const records = numberedRecords(count, { from: fed, padding })
    fed += count
    await peer.write(topics.input, records, { settings: IN_ORDER })
  }

  async function stopFeeding() {
    isFeeding = false
    await feeding
  }
  t.teardown(stopFeeding)

  /** Fails as soon as a member ends by itself or feeding fails, and then tells what the members last said. */
  async function until(look, what) {
    const hasFailed = ({ child }) => Boolean(child.exitCode)
    function lookIfWell() {
      if (feedingError) throw feedingError
      if (members.some(hasFailed)) throw new Error('a member failed')
      return look()
    }
    return eventually(lookIfWell, what, PATIENCE).catch((error) => {
      const telling = members.filter((member) => member.isAlive() || hasFailed(member))
      throw Object.assign(error, { said: telling.map(({ stderr }) => stderr.slice(-3000)) })
    })
  }

  const committed = async () => sumOf(Object.values(await peer.committed(group)))

  /** Waits until all that has been fed so far is committed. */
  function caughtUp(count = fed) {
    return until(async () => (await sleep(100).then(committed)) >= count, `${count} records to be committed`)
  }

  async function outputOf(name) {
    // A read ends where a transaction is still open, or its markers are still on their way.
    await until(() => peer.isSettled(topics[name]), `the transactions on ${name} to end`)
    const sequences = []
    for (const { partition, value } of await peer.read(topics[name])) {
      sequences[partition] ??= []
      sequences[partition].push(idIn(value))
    }
    return sequences.filter(Boolean)
  }

  return {
    group,
    topics,
    files,
    job,
    /** For the members that are yet to start. */
    nodeFlags,
    feed,
    until,
    committed,
    caughtUp,
    keepFeeding(count = 100, every = 400) {
      isFeeding = true
      feeding = (async () => {
        while (isFeeding) await Promise.all([feed(count), sleep(every)])
      })()
      feeding.catch((error) => {
        feedingError = error
      })
    },
    start(name = 'job.yaml') {
      members.push(startMember(t, files, name, nodeFlags))
      return members.at(-1)
    },
    /** Lets the live members finish and drain, and checks every output. Gives the number of repeats. */
    async verify({ mayRepeat = !isExact } = {}) {
      await stopFeeding()
      await caughtUp()
      const live = members.filter((member) => member.isAlive())
      for (const member of live) await member.ready()
      for (const member of live) t.equal(await member.stop(), 0, 'a drain ends well', { stderr: member.stderr })
      const outputs = []
      for (const name of ['passed', 'rejects', 'dead']) outputs.push([`the ${name} topic`, name, await outputOf(name)])
      const written = files.list().filter((name) => name.startsWith('passed-'))
      const linesOf = (name) => files.read(name).split('\n').slice(0, -1)
      const idsOf = (name) => linesOf(name).map((line) => JSON.parse(line).n)
      if (!isExact) outputs.push(['the files', 'passed', written.map(idsOf)])

      let repeats = 0
      for (const [name, fate, sequences] of outputs) {
        const expected = [...Array(fed).keys()].filter((id) => fateOf(id) === fate)
        const faults = faultsIn(sequences, expected)
        repeats += faults.doubled.length
        if (mayRepeat) faults.doubled = []
        const found = Object.entries(faults).flatMap(([kind, ids]) => ids.slice(0, 10).map((id) => `${kind} ${id}`))
        t.same(found, [], `${name}: ${expected.length} ids, in order${mayRepeat ? '' : ', once each'}`)
      }
      return repeats
    },
  }
}

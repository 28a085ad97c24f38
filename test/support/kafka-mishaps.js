// What can befall a trial's members and its brokers. Each resolves once the trial has made progress again.

import { createHash } from 'node:crypto'
import { renameSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'

/** Gives whole numbers below a limit, in an order that the seed decides. */
export function seeded(seed) {
  let drawn = 0
  return (limit) => createHash('sha256').update(`${seed} ${drawn++}`).digest().readUInt32BE() % limit
}

/** Waits until `members` have shared all the partitions out among themselves. */
export function shared(trial, members, partitions = 6) {
  const shares = () => members.map((member) => member.partitions())
  const isEven = () => shares().every(({ length }) => length === partitions / members.length)
  return trial.until(() => isEven() && new Set(shares().flat()).size === partitions, 'the partitions to be shared')
}

/** Each takes a trial's two members, and leaves it with two. */
export const memberMishaps = {
  /** One copy dies in its work, and the one that replaces it anywhere between its start and its first commits. */
  async kill(trial, members, random) {
    await sleep(random(1000))
    await members.splice(random(2), 1)[0].kill()
    const unlucky = trial.start()
    await sleep(random(2500))
    await unlucky.kill()
    members.push(trial.start())
    await shared(trial, members)
    await trial.caughtUp()
  },

  async 'join and leave'(trial, members, random) {
    members.push(trial.start())
    await shared(trial, members)
    await sleep(random(1000))
    const [leaver] = members.splice(random(3), 1)
    const status = await leaver.stop()
    if (status !== 0) throw new Error(`a drain ended with ${status}:\n${leaver.stderr}`)
    await shared(trial, members)
    await trial.caughtUp()
  },

  async freeze(trial, members, random) {
    await sleep(random(1000))
    const which = random(2)
    members[which].freeze()
    await shared(trial, [members[1 - which]])
    await trial.caughtUp()
    members[which].thaw()
    await shared(trial, members)
    await trial.caughtUp()
  },
}

const LINK = new URL('../../dist/connectors/kafka/client/link.js', import.meta.url)

/** Once there is a file `ambush`, one of the trial's members will kill the broker that it is asking to commit. */
export function prepareAmbush({ files, nodeFlags }) {
  const hook = `
    import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
    import { Link } from '${LINK}'

    const { send } = Link.prototype
    Link.prototype.send = function (api, request, call) {
      if (api.name === 'EndTxn' && existsSync('ambush')) ambush(this.address.port)
      return send.call(this, api, request, call)
    }

    function ambush(port) {
      try {
        renameSync('ambush', 'sprung')
      } catch {
        return
      }
      const { pids, delay } = JSON.parse(readFileSync('sprung', 'utf8'))
      const kill = () => process.kill(pids[port], 'SIGKILL') && writeFileSync('victim', String(pids[port]))
      if (delay === 0) kill()
      else setTimeout(kill, delay)
    }`
  nodeFlags.push(`--import=${pathToFileURL(files.write('ambush.mjs', hook))}`)
}

const allCaughtUp = (trials) => Promise.all(trials.map((trial) => trial.caughtUp()))

/** Starts brokers again, and waits until one more could be lost. */
async function revive({ peer }, nodes, trials) {
  await Promise.all(nodes.map((node) => node.start()))
  for (const topic of [
    '__consumer_offsets',
    '__transaction_state',
    ...trials.flatMap((each) => Object.values(each.topics)),
  ]) {
    await trials[0].until(async () => (await peer.partitions(topic)).every(({ inSync }) => inSync === 3), 'replicas')
  }
}

const withoutOneBroker = (how) => async (kafka, trials, random) => {
  const { leader } = (await kafka.peer.partitions(trials[random(trials.length)].topics.passed))[random(2)]
  await kafka.nodes[leader - 1][how]()
  await allCaughtUp(trials)
  await revive(kafka, [kafka.nodes[leader - 1]], trials)
}

/** Each takes three brokers, and leaves them whole. The last of the trials is exactly-once, with an ambush prepared. */
export const clusterMishaps = {
  async 'leader move'({ peer }, trials, random) {
    for (const { topics } of trials)
      for (const name of ['input', 'passed']) await peer.moveLeader(topics[name], random(2))
    await allCaughtUp(trials)
  },

  'orderly stop': withoutOneBroker('stop'),
  'broker killed': withoutOneBroker('kill'),

  async 'coordinator lost in mid-commit'(kafka, trials, random) {
    const { files, until } = trials.at(-1)
    const pids = Object.fromEntries(kafka.brokers.map((address, i) => [address.split(':')[1], kafka.nodes[i].pid]))
    files.write('victim', '')
    renameSync(files.write('plan', JSON.stringify({ pids, delay: random(4) })), files.path('ambush'))
    const node = await until(() => kafka.nodes.find(({ pid }) => files.read('victim') === String(pid)), 'a commit')
    await allCaughtUp(trials)
    await node.kill()
    await revive(kafka, [node], trials)
  },

  async 'cluster down'(kafka, trials, _random, meanwhile) {
    await Promise.all(kafka.nodes.map((node) => node.kill()))
    await meanwhile?.()
    await revive(kafka, kafka.nodes, trials)
    await allCaughtUp(trials)
  },
}

import { createHash, randomBytes } from 'node:crypto'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { createInterface } from 'node:readline'
import { eventually, QUICK_JVM, run, startJava } from './kafka-programs.js'
import { root } from './workspace.js'

async function compiled(classPath) {
  const source = join(root, 'test/support/KafkaPeer.java')
  const parent = join(root, '.cache/kafka-peer')
  const folder = join(parent, createHash('sha256').update(readFileSync(source)).digest('hex').slice(0, 12))
  if (existsSync(folder)) return folder
  mkdirSync(parent, { recursive: true })
  const draft = mkdtempSync(join(parent, 'draft-'))
  await run('javac', ['-proc:none', '-cp', classPath, '-d', draft, source])
  if (existsSync(folder)) rmSync(draft, { recursive: true })
  else renameSync(draft, folder)
  return folder
}

/** A name that no other test has used, even on a cluster that outlives the run. */
export const uniqueName = (stem) => `${stem}-${randomBytes(4).toString('hex')}`

/**
 * Kafka's Java clients, as a witness that shares no code with ours. A record is
 * `{ partition, offset, timestamp, key, value, headers: [[name, value]] }`, with text or null for bytes; for binary
 * data pass `encoding: 'latin1'`. `settings` are Kafka's own, for the client or topic at hand.
 */
export async function startPeer(classPath, brokers, defaultReplicas) {
  const path = [await compiled(classPath), classPath].join(delimiter)
  const child = startJava([...QUICK_JVM, '-Xmx768m', '-cp', path, 'KafkaPeer', brokers.join()], {
    stdio: ['pipe', 'pipe', 'ignore'],
  })
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]()

  async function ask(command, fields) {
    child.stdin.write(`${JSON.stringify({ do: command, encoding: 'utf8', ...fields })}\n`)
    const line = await answers.next()
    const { value, error } = line.done ? { error: 'it has ended' } : JSON.parse(line.value)
    if (error) throw new Error(`the Java client could not ${command}: ${error}`)
    return value
  }

  /** `{ leader, inSync }` for each partition. */
  const partitions = (topic) => ask('partitions', { topic })

  const led = (topic, count) =>
    eventually(async () => {
      const found = await partitions(topic).catch(() => [])
      return found.length === count && found.every(({ leader }) => leader >= 0)
    }, `the leaders of ${topic}`)

  return {
    end: () => child.end(),
    partitions,
    /** Gives the topic's name, which is `stem` and a random ending unless `exact`. */
    async createTopic(stem, { partitions = 1, replicas = defaultReplicas, settings, exact = false } = {}) {
      const topic = exact ? stem : uniqueName(stem)
      await ask('createTopic', { topic, partitions, replicas, settings })
      await led(topic, partitions)
      return topic
    },
    async addPartitions(topic, total) {
      await ask('addPartitions', { topic, total })
      await led(topic, total)
    },
    /** Every committed record, in order within each partition. */
    async read(topic, options) {
      const rows = await ask('read', { topic, ...options })
      return rows.map(([partition, offset, timestamp, key, value, headers]) => {
        return { partition, offset, timestamp, key, value, headers }
      })
    },
    /** With `transaction`, an id, the records stay open until `endTransaction`. */
    write: (topic, records, options) => ask('write', { topic, records, ...options }),
    endTransaction: (transaction, { commit }) => ask('endTransaction', { transaction, commit }),
    deleteTopic: (topic) => ask('deleteTopic', { topic }),
    configure: (topic, settings) => ask('configure', { topic, settings }),
    deleteRecords: (topic, partition, before) => ask('deleteRecords', { topic, partition, before }),
    moveLeader: (topic, partition) => ask('moveLeader', { topic, partition }),
    /** `{ 'topic-0': offset }` */
    committed: (group) => ask('committed', { group }),
    /** Whether no transaction is open on a topic. */
    isSettled: (topic) => ask('isSettled', { topic }),
    /** How many a group has, those that are joining included. */
    members: (group) => ask('members', { group }),
    groups: () => ask('groups'),
    topics: () => ask('topics'),
  }
}

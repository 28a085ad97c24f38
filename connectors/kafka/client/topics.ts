import { Fault } from '../../../lib/component/errors.js'
import { suggestName } from '../../../lib/data/names.js'
import type { Cluster, TopicState } from './cluster.js'
import { CODE, check } from './errors.js'
import { CreateTopics, DescribeConfigs, NONE } from './requests.js'
import { pause, Setback } from './setback.js'
import type { NewTopic, TopicFacts, TopicPartition } from './types.js'

const TOPIC_RESOURCE = 2
const DEFAULT_MAX_BATCH_BYTES = 1_048_588
const CREATE_TIMEOUT = 20_000
/** How long news of a topic may take to reach every broker. */
const NEWS_DELAY = 300

const isPattern = (name: string): boolean => name.includes('*')

function matches(wanted: string, { name, isInternal }: TopicState): boolean {
  if (!isPattern(wanted)) return wanted === name
  const literals = wanted.split(/\*+/).map((literal) => literal.replace(/\W/g, '\\$&'))
  return !isInternal && new RegExp(`^${literals.join('.*')}$`).test(name)
}

/** One attempt to list the topics that exist among some names and patterns. */
async function findTopics(cluster: Cluster, wanted: readonly string[]): Promise<TopicState[]> {
  const names = wanted.filter((name) => !isPattern(name))
  // Only a question by name tells a topic that is denied from one that is missing.
  const named = names.length > 0 ? await cluster.describe(names) : []
  const others = wanted.some(isPattern) ? await cluster.describe(null) : []
  const matched = others.filter((topic) => !names.includes(topic.name) && wanted.some((name) => matches(name, topic)))
  const found = [...named, ...matched].filter(({ error }) => error !== CODE.unknownTopic)
  for (const { name, error } of found) check(error, `topic ${name}`)
  return found.sort((a, b) => (a.name < b.name ? -1 : 1))
}

export const partitionsOf = (topics: readonly TopicState[]): TopicPartition[] =>
  topics.flatMap(({ name, partitions }) => partitions.map((_, partition) => ({ topic: name, partition })))

/** One attempt. A topic that was there at the start and is gone counts as an outage, unless a pattern found it. */
export async function findPartitions(cluster: Cluster, wanted: readonly string[]): Promise<TopicPartition[]> {
  const found = await findTopics(cluster, wanted)
  const gone = wanted.find((name) => !isPattern(name) && !found.some((topic) => topic.name === name))
  if (gone !== undefined) throw new Setback(`topic ${gone} does not exist`)
  return partitionsOf(found)
}

async function firstMissing(cluster: Cluster, wanted: readonly string[]): Promise<string | undefined> {
  const found = await cluster.retry(() => findTopics(cluster, wanted))
  return wanted.find((name) => !found.some((topic) => matches(name, topic)))
}

/** Refuses a name or pattern that fits no topic. */
export async function requireTopics(cluster: Cluster, wanted: readonly string[]): Promise<void> {
  if ((await firstMissing(cluster, wanted)) === undefined) return
  await pause(NEWS_DELAY, cluster.signal)
  const missing = await firstMissing(cluster, wanted)
  if (missing === undefined) return
  const names = (await cluster.retry(() => findTopics(cluster, ['*']))).map(({ name }) => name)
  const message = isPattern(missing) ? `no topic matches ${missing}` : `topic ${missing} does not exist`
  throw new Fault(message, { hint: suggestName(missing, names, 'topics') })
}

/** Leaves out the partitions of topics that have been deleted. */
export async function stillExisting<T extends TopicPartition>(cluster: Cluster, partitions: T[]): Promise<T[]> {
  await pause(NEWS_DELAY, cluster.signal)
  const found = await findTopics(cluster, [...new Set(partitions.map(({ topic }) => topic))])
  return partitions.filter(({ topic }) => found.some(({ name }) => name === topic))
}

export async function createIfMissing(cluster: Cluster, name: string, shape: NewTopic): Promise<void> {
  if ((await firstMissing(cluster, [name])) === undefined) return
  const { partitions = NONE, replicas = NONE } = shape
  const topics = [{ name, partitions, replicas, assignments: [], configs: [] }]
  await cluster.retry(async () => {
    await cluster.describe([])
    const request = { topics, timeout: CREATE_TIMEOUT, validateOnly: 0 }
    const [{ error, message }] = (await cluster.controllerLink.send(CreateTopics, request, cluster)).topics
    if (error !== CODE.topicExists) check(error, `cannot create topic ${name}`, message)
  })
}

/** One attempt. */
export async function factsOf(cluster: Cluster, name: string): Promise<TopicFacts> {
  const partitions = (await findPartitions(cluster, [name])).length
  const resources = [{ type: TOPIC_RESOURCE, name, keys: ['max.message.bytes'] }]
  const [{ error, settings }] = (await cluster.ask(DescribeConfigs, { resources, withSynonyms: 0 })).resources
  // The right to write does not bring the right to read settings.
  if (error !== CODE.topicDenied) check(error, `topic ${name}`)
  return { partitions, maxBatchBytes: Number(settings[0]?.value) || DEFAULT_MAX_BATCH_BYTES }
}

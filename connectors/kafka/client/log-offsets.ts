import { type Cluster, leaderless } from './cluster.js'
import { checkEach } from './errors.js'
import { byPartition } from './partitions.js'
import { ListOffsets, NONE, READ_COMMITTED } from './requests.js'
import type { Offset, TopicPartition } from './types.js'

/** `latest` is the last stable offset, and a number is a time. */
export type Moment = 'earliest' | 'latest' | number

const TIMES = { earliest: -2, latest: -1 }

/** One attempt to find where some partitions stood at a moment. Where no record is that late, `next` is -1. */
export async function askOffsets(cluster: Cluster, partitions: readonly TopicPartition[], moment: Moment) {
  const time = typeof moment === 'number' ? Math.max(moment, 0) : TIMES[moment]
  const asked = Array.from(cluster.byLeader(partitions, 'ask'), async ([link, led]): Promise<Offset[]> => {
    if (!link) throw leaderless(led[0])
    const request = { replica: NONE, isolation: READ_COMMITTED, partitions: led.map((each) => ({ ...each, time })) }
    const answer = await link.send(ListOffsets, request, cluster)
    checkEach(answer.partitions)
    return answer.partitions.map(({ topic, partition, next }) => ({ topic, partition, next }))
  })
  try {
    return (await Promise.all(asked)).flat()
  } catch (error) {
    await cluster.refreshLeaders(partitions)
    throw error
  }
}

/** Where each partition stood at a moment, by its key. A time after the last record means the end. */
export async function offsetsAt(
  cluster: Cluster,
  partitions: readonly TopicPartition[],
  moment: Moment,
): Promise<Map<string, Offset>> {
  const ask = (when: Moment) => cluster.retry(() => askOffsets(cluster, partitions, when))
  // The ends come first, or a record that arrived between the two questions would be skipped.
  const ends = typeof moment === 'number' ? await ask('latest') : []
  return byPartition([...ends, ...(await ask(moment)).filter(({ next }) => next >= 0)])
}

import { keyOf } from './partitions.js'
import type { TopicPartition } from './types.js'

export interface Applicant {
  member: string
  topics: string[]
  /** What it had in `generation`. */
  owned: TopicPartition[]
  generation: number
}

interface Share {
  member: string
  topics: Set<string>
  partitions: TopicPartition[]
}

const byLoad = (a: Share, b: Share): number => a.partitions.length - b.partitions.length

/** Shares partitions out evenly among the members that want them, and moves as few as it can. */
export function assign(applicants: readonly Applicant[], partitions: readonly TopicPartition[]) {
  const free = new Map(partitions.map((partition) => [keyOf(partition), partition]))
  // A member that missed a generation may claim what another has had since.
  const shares = applicants
    .toSorted((a, b) => b.generation - a.generation)
    .map(({ member, topics: names, owned }): Share => {
      const topics = new Set(names)
      return { member, topics, partitions: owned.filter((each) => topics.has(each.topic) && free.delete(keyOf(each))) }
    })
  for (const partition of free.values()) {
    const lightest = shares.sort(byLoad).find(({ topics }) => topics.has(partition.topic))
    lightest?.partitions.push(partition)
  }
  while (moveOne(shares.sort(byLoad)));
  return new Map(shares.map(({ member, partitions }) => [member, partitions]))
}

/** From the heaviest share that can give to the lightest that can take, if that evens them out. */
function moveOne(lightestFirst: readonly Share[]): boolean {
  for (const giver of lightestFirst.toReversed()) {
    for (const taker of lightestFirst) {
      if (byLoad(giver, taker) < 2) break
      const at = giver.partitions.findLastIndex(({ topic }) => taker.topics.has(topic))
      if (at < 0) continue
      taker.partitions.push(...giver.partitions.splice(at, 1))
      return true
    }
  }
  return false
}

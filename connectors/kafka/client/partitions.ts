import type { TopicPartition } from './types.js'

export const keyOf = ({ topic, partition }: TopicPartition): string => `${partition} ${topic}`

/** Of several for one partition, the last wins. */
export const byPartition = <T extends TopicPartition>(items: readonly T[]): Map<string, T> =>
  new Map(items.map((item) => [keyOf(item), item]))

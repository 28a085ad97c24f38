import type { StageOptions } from './options.js'

export interface PartitionOptions extends StageOptions {
  /** How many links there are, from 0. */
  count: number
  /** The default, `hash`, gives a key the link that Kafka gives it as a partition. */
  method?: 'hash' | 'modulus' | 'range' | 'roundRobin' | 'entire'
  /** For `range`: the lowest key of each link after the first. The default comes from the first rows. */
  bounds?: readonly number[] | readonly string[]
}

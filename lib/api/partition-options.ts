import type { StageOptions } from './options.js'

export interface PartitionOptions extends StageOptions {
  count: number
}

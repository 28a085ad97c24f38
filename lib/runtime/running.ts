import type { Host } from '../component/host.js'
import type { Setting } from '../plan/setting.js'
import type { Collector } from './collector.js'
import type { Counters } from './counters.js'
import type { Nodes } from './segment.js'

/** What the main thread's stages share during a run. */
export interface Running {
  nodes: Nodes
  setting: Setting
  counters: Counters
  collector: Collector
  host: Host
  /** Tears the run down, from outside the flow of rows. */
  fail(reason: unknown): void
}

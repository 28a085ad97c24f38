export type LogLevel = 'info' | 'warn'

export type Delivery = 'at-least-once' | 'exactly-once'

/** What the engine lends a component on the main thread. */
export interface Host {
  /** Where relative paths start: the job file's folder, or else the current one. */
  directory: string
  /** Aborted when the run is torn down. */
  signal: AbortSignal
  /** Puts a line in the report, for a choice that was made on the user's behalf. */
  note(message: string): void
  /** Tells whoever runs the flow of something that happens along the way. */
  log(level: LogLevel, message: string, fields?: Record<string, unknown>): void
  /** Adds to the stage's `counts` in the report, and to the series `millrace_<name>_total{result}`. */
  count(name: string, result: string, amount: number): void
  /** Gives every stage that asks for `key` the one thing that `make` gave the first, and closes it after the run. */
  share<T extends { close(): unknown }>(key: string, make: () => T): T
  /** The source is opened as a reference: it joins no group, commits nothing, and starts at its beginning. */
  reference?: boolean
  flow: { name: string | undefined; delivery: Delivery; drainTimeout: number }
}

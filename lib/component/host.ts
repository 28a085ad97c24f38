/** What the engine lends a component on the main thread. */
export interface Host {
  /** Where relative paths start: the job file's folder, or else the current one. */
  directory: string
  /** Aborted when the run is torn down. */
  signal: AbortSignal
  /** Puts a line in the report, for a choice that was made on the user's behalf. */
  note(message: string): void
}

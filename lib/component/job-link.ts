import type { Database } from './table.js'

/** Where an incremental source keeps its place from one run to the next. */
export interface Mark {
  /** What the last successful run left, if there was one. */
  readonly kept: string | undefined
  /** It takes effect only if the sinks commit. */
  advance(to: string): void
}

/** What a job lends the flow that is one of its steps. */
export interface JobLink {
  /** `about` tells apart the marks of one step. */
  mark(about: object): Promise<Mark>
  /** Called at each checkpoint, once every sink has prepared and before any commits. */
  committing(databases: readonly Database[]): Promise<void>
}

/** For a check, a preview or a timing: an incremental source reads from its start, and keeps no mark. */
export const unlinked: JobLink = {
  mark: async () => ({ kept: undefined, advance() {} }),
  committing: async () => {},
}

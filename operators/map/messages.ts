import type { CallPolicy } from '../../lib/component/attempts.js'
import type { Batch } from '../../lib/data/batch.js'

/** What a function's thread starts with. */
export interface Setup {
  location: string
  directory: string
  /** It is a flatMap's function. */
  lists: boolean
}

export type Request =
  | { policy: CallPolicy; width: number }
  /** `columns` is serialised. The calls are numbered from `firstCall`. */
  | { firstCall: number; size: number; columns: Uint8Array; lanes: readonly number[] | undefined }
  | { cancel: true }

export type Columns = Batch['columns']

export type Reply =
  | { ready: true }
  /** `results` is a serialised list, with a hole for each call that has a problem. */
  | { calls: number[]; results: Uint8Array; problems: Map<number, [code: string, message: string]> }
  | { fault: { message: string; hint: string | undefined } }

import type { UserFunction } from '../expression/scope.js'
import type { Inquiry, Knowledge } from './knowledge.js'
import type { Params } from './params.js'

/** What every stage of a run is bound with. It is plain data, the same on every thread. */
export interface Facts {
  params: Params
  /** By the source's id. */
  knowledge: ReadonlyMap<string, Knowledge>
  /** Milliseconds since 1970. */
  startedAt: number
}

export interface Setting extends Facts {
  functions: readonly UserFunction[]
  inquiry: Inquiry
}

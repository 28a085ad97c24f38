import type { Place } from '../expression/scope.js'

export interface FaultDetails {
  /** What to do about it, as a sentence. */
  hint?: string
  /** The option at fault, as a path into its stage; or into the flow, if there is no stage. */
  path?: readonly PropertyKey[]
  /** The expression at fault, and the place in it. */
  expression?: { text: string; place: Place }
  /** From a decoder: the line at fault, counted from the start of its chunk. */
  line?: number
  /** Its place in a file other than the job's, such as a rule set. */
  excerpt?: Excerpt
  /** More faults of the same stage, for a component that finds several at once. */
  others?: readonly Fault[]
  stage?: string
  /** A database has lost what was written since the last commit. A flow that resumes can start again from there. */
  lost?: boolean
  /** In a job of several steps. */
  step?: string
  /** A file or a table is not there, which an earlier step of the job may put right. */
  absent?: boolean
  cause?: unknown
}

export interface Excerpt {
  /** `file:line:column` */
  where?: string
  line: string
  /** The marked part of `line`. */
  start: number
  end: number
  /** A likely cause in the file's own syntax. */
  hint?: string
}

/** What a component throws to refuse a flow or to fail a run. The engine adds the stage and the place in a job file. */
export class Fault extends Error {
  override name = 'Fault'

  constructor(
    message: string,
    readonly details: FaultDetails = {},
  ) {
    super(message, 'cause' in details ? { cause: details.cause } : undefined)
  }

  /** Any thrown value as a fault, in `stage` unless it names one already. */
  static of(thrown: unknown, stage?: string): Fault {
    if (!(thrown instanceof Fault)) return new Fault(messageOf(thrown), { stage, cause: thrown })
    return thrown.details.stage ? thrown : new Fault(thrown.message, { ...thrown.details, stage })
  }
}

/** Throw it from your own function to say that a service is down, and the row itself is fine. */
export class RetryableError extends Error {
  override name = 'RetryableError'
  /** The milliseconds that the service has asked to be left alone. */
  readonly retryAfter: number | undefined

  constructor(message?: string, options: ErrorOptions & { retryAfter?: number } = {}) {
    super(message, options)
    this.retryAfter = options.retryAfter
  }
}

/** What a sink throws when its reader has gone away on purpose. It ends the run quietly. */
export class ReaderGone extends Error {
  override name = 'ReaderGone'
}

/** What a run ends with when a stage throws. */
export const failureIn = (stage: string, thrown: unknown): Error =>
  thrown instanceof ReaderGone ? thrown : Fault.of(thrown, stage)

export const messageOf = (thrown: unknown): string => (thrown instanceof Error ? thrown.message : String(thrown))

export const codeOf = (thrown: unknown): unknown => (thrown as { code?: unknown } | null | undefined)?.code

/** For a `catch`: gives `value` if a file is not there, and passes any other error on. */
export const ifAbsent =
  <T>(value: T) =>
  (error: unknown): T | Promise<never> =>
    codeOf(error) === 'ENOENT' ? value : Promise.reject(error)

/** As Node's own, so that callers can tell it by its name or its code. */
export const abortError = (message: string, cause: unknown): Error =>
  Object.assign(new Error(message, { cause }), { name: 'AbortError', code: 'ABORT_ERR' })

import type { FaultDetails } from '../component/errors.js'
import type { Schema } from '../component/schema.js'
import type { Notation } from '../data/types.js'
import type { Verdict } from './verdict.js'

/** What has been learnt about one source. It is settled once, on the main thread, and is plain data for the others. */
export interface Knowledge {
  /** Left out where the rows themselves bring the columns. */
  schema: Schema | undefined
  hidden?: Schema['hidden']
  /** Rows may have more columns than the schema. */
  open?: boolean
  endless: boolean
  resumes: boolean
  rereadable: boolean
  notations: Map<string, Notation>
  /** What kinds of value the columns hold: in all the rows if they are rereadable, or else in the sample. */
  verdicts: Map<string, Verdict>
  /** For a source with no schema: the fields seen so far, in order. */
  fields: string[]
  /** Names that were looked for, whether or not they were found. */
  searched: string[]
  /** Every row has been seen, so `fields` has them all. */
  complete: boolean
  /** By dotted name: the nested fields that were looked for. */
  nested: Map<string, Finding>
}

export const nothingLearnt = (): Omit<Knowledge, 'schema' | 'endless' | 'resumes' | 'rereadable'> => ({
  notations: new Map(),
  verdicts: new Map(),
  fields: [],
  searched: [],
  complete: false,
  nested: new Map(),
})

export interface Finding {
  isFound: boolean
  /** A dotted name much like it that some row has. */
  nearest?: string
}

/** What binding wants to know of one source. Binding is repeated until it asks nothing new. */
export interface Questions {
  notations: Set<string>
  fields: Set<string>
  allFields: boolean
  /** By dotted name: a column, and the fields inside it. */
  nested: Map<string, readonly string[]>
  verdicts: Set<string>
  /** For fields that are not known yet, so that one pass serves for both. */
  allVerdicts: boolean
}

/** A column that only rows can show to exist. A finite run fails if no row has it, as its name is then a slip. */
export interface Presumption {
  name: string
  openAt: readonly string[]
  details: FaultDetails
}

/** A nested field that no row of some sources has, though they have one much like it. */
export interface Slip {
  name: string
  nearest: string
  sources: readonly string[]
  details: FaultDetails
}

/** What one pass of binding has asked and presumed. */
export class Inquiry {
  readonly questions = new Map<string, Questions>()
  readonly presumptions: Presumption[] = []
  readonly slips: Slip[] = []
  /** The names that were looked up in rows which bring their own fields. */
  readonly fieldsNamed = new Set<string>()
  /** Stages that use something which only the main thread has. */
  readonly mainThreadOnly = new Set<string>()

  ask(source: string): Questions {
    const questions = this.questions.get(source) ?? {
      notations: new Set(),
      fields: new Set(),
      allFields: false,
      nested: new Map(),
      verdicts: new Set(),
      allVerdicts: false,
    }
    this.questions.set(source, questions)
    return questions
  }
}

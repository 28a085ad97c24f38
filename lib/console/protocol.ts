// What the page and the server say to each other. It imports only types that stand alone, since the page shares it.
import type { Profile } from '../data/profile.js'
import type { Drawing } from '../plan/drawing.js'

export type Options = Record<string, unknown>

export interface PortName {
  stage: string
  port: string
}

/** The part of JSON Schema that forms are made from. */
export interface Form {
  type?: string | string[]
  description?: string
  default?: unknown
  enum?: unknown[]
  const?: unknown
  anyOf?: Form[]
  oneOf?: Form[]
  items?: Form
  properties?: Record<string, Form>
  additionalProperties?: Form | boolean
  required?: string[]
  /** Its texts are expressions. */
  expression?: boolean
}

export interface StepView {
  id: string
  kind: string
  label?: string
  needs: string[]
}

/** One flow of the job, with no secret in it. */
export interface View {
  name: string
  drawing: Drawing
  steps?: StepView[]
  /** The step whose flow this is. */
  step?: string
  /** Left out where the console only watches. */
  editing?: Editing
}

export interface Editing {
  file: string
  /** Counts the changes, so that one made to an older view can be refused. */
  revision: number
  isSaved: boolean
  canUndo: boolean
  canRedo: boolean
  /** `form` is an index into `forms`. */
  stages: { id: string; options: Options; form: number }[]
  settings: { options: Options; form: number }
  forms: Form[]
  verbs: { verb: string; summary: string }[]
  functions: { name: string; signature: string }[]
}

export interface ShownFault {
  message: string
  hint?: string
  stage?: string
  /** Into the stage's options, or with no stage into the job's. */
  path: (string | number)[]
  expression?: { text: string; start: number; end: number }
}

/** Some rows as text. */
export interface Table {
  columns: { name: string; type: string }[]
  rows: (string | null)[][]
  /** How many rows the sample has, which may be more than are shown. */
  sampled: number
}

export interface LiveStage {
  id: string
  rowsIn: number
  rowsOut: Record<string, number>
  /** Rows a second: lately while the run lasts, and then over all of it. */
  rate: number
  /** Its part of the time that all stages were at work, from 0 to 1. */
  share: number
  lag?: { topic: string; partition: number; lag: number }[]
}

export type Status = 'starting' | 'running' | 'draining' | 'done' | 'stopped' | 'failed'

/** The latest run of one flow. */
export interface LiveFlow {
  step?: string
  /** Differs for each run. */
  serial: number
  kind: 'run' | 'preview'
  status: Status
  seconds: number
  /** From 0 to 1, where the sources know their size. */
  progress?: number
  stages: LiveStage[]
  bottleneck?: string
  /** The rows that the sources have read, and how many a second. */
  rows: number
  rate: number
  history: { seconds: number; rate: number }[]
  notes: string[]
  failure?: string
}

export interface Live {
  flows: LiveFlow[]
  steps: { id: string; status: string }[]
  isBusy: boolean
  /** Why a job of steps failed. */
  failure?: string
}

export type Edit =
  | { kind: 'add'; verb: string; input?: PortName; main?: unknown }
  | { kind: 'remove'; stage: string }
  | { kind: 'link' | 'unlink'; stage: string; input: PortName }
  /** With no stage it sets one of the job's own options, and with no value it removes the option. */
  | { kind: 'set'; stage?: string; option: string; value?: unknown }
  | { kind: 'move'; stage: string; x: number; y: number }
  | { kind: 'tidy' }

/** What a stage made of a port's sample rows. */
export interface Trial {
  faults: ShownFault[]
  ports: { port: string; count: number; table: Table }[]
  /** How many rows failed each rule, by `group.rule`. */
  ruleFailures?: [string, number][]
}

export interface RuleFile {
  stage: string
  name: string
  /** Changes whenever the file does. */
  version: string
  /** Left out for a sheet, which is not edited here. */
  set?: Options
}

type Call<Request, Reply> = { request: Request & { step?: string }; reply: Reply }

/** What every console answers. */
export interface WatchingCalls {
  view: Call<object, View>
  rows: Call<{ at: PortName; fresh?: boolean }, Table>
  profile: Call<{ at: PortName }, { profile?: Profile; isOfWholeRun: boolean }>
}

export interface Calls extends WatchingCalls {
  edit: Call<{ revision: number; edit: Edit }, { view: View; stage?: string }>
  undo: Call<object, View>
  redo: Call<object, View>
  save: Call<{ revision: number }, View>
  reload: Call<object, View>
  check: Call<object, { faults: ShownFault[]; columns: (PortName & { names: string[] })[] }>
  start: Call<{ kind: LiveFlow['kind'] }, object>
  stop: Call<object, object>
  tryExpression: Call<{ at: PortName; text: string; as: 'condition' | 'value' }, Trial>
  readRules: Call<{ stage: string }, RuleFile>
  tryRules: Call<{ stage: string; at: PortName; set?: Options }, Trial>
  saveRules: Call<{ stage: string; version: string; set: Options }, object>
}

export type Answers<Some> = {
  [Name in keyof Some]: Some[Name] extends { request: infer Request; reply: infer Reply }
    ? (request: Request) => Reply | Promise<Reply>
    : never
}

import type { Described, FlowSpec, StageSpec } from '../plan/spec.js'
import { defaultId } from '../plan/stage-id.js'
import { deferErrorsOf } from './early-errors.js'
import type { FlowOptions, StageOptions } from './options.js'

/** The stages that a builder has gathered, in the file form. */
export class Draft {
  private readonly stages: StageSpec[] = []
  private readonly use: NonNullable<Described['use']>[number][]

  constructor(
    private readonly name: string | undefined,
    private readonly options: FlowOptions<unknown>,
  ) {
    this.use = [...(options.use ?? [])]
    deferErrorsOf(Object(options.errors).to ?? options.errors)
  }

  has(id: string): boolean {
    return this.stages.some((stage) => stage.id === id)
  }

  /** Gives the stage's id. */
  add(verb: string, main: unknown, options: StageOptions, inputs: readonly string[]): string {
    const stage = this.stageSpec(verb, main, options, inputs)
    this.stages.push(stage)
    deferErrorsOf(main)
    return stage.id
  }

  register(part: Draft['use'][number]): void {
    if (!this.use.includes(part)) this.use.push(part)
  }

  describe(): Described {
    const { use: _use, ...settings } = this.options
    const spec = { ...(this.name !== undefined && { name: this.name }), ...settings, flow: [...this.stages] }
    return { spec: spec as FlowSpec, use: this.use }
  }

  /** The flow with one more sink, which the draft does not keep. */
  describeInto(sink: unknown, inputs: readonly string[]): Described {
    const described = this.describe()
    described.spec.flow.push(this.stageSpec('to', sink, {}, inputs))
    return { ...described, prune: true }
  }

  private stageSpec(verb: string, main: unknown, options: StageOptions, inputs: readonly string[]) {
    if (typeof options !== 'object' || Array.isArray(options)) {
      throw new TypeError(
        `the second argument of ${verb} is its options; to name several columns, put them in one array`,
      )
    }
    const { id = defaultId(verb, { ...options, [verb]: main }, (taken) => this.has(taken)), ...rest } = options
    const above = this.stages.at(-1)
    const readsAbove = inputs.length === 1 && inputs[0] === above?.id
    const input = inputs.length === 0 || readsAbove ? {} : { input: inputs.length === 1 ? inputs[0] : [...inputs] }
    return { id, ...input, [verb]: main, ...rest }
  }
}

import { Fault } from '../component/errors.js'
import type { Host, OpenReference } from '../component/host.js'
import type { Step } from '../component/operator.js'
import { faultsIn } from '../plan/flow-error.js'
import type { Plan } from '../plan/plan.js'
import { loadStage, type SourceStage, type Stage } from '../plan/stage.js'
import { type Bound, bindFlow } from './binding.js'
import type { Executor } from './executor.js'
import type { OpenSource } from './open-source.js'
import { markingCatchUp } from './reference-mark.js'
import { ReferenceReader } from './reference-reader.js'

/** The sources that the stages of one run have opened for themselves. */
export class References {
  private readonly open = new Set<ReferenceReader>()
  /** The stages that binding is going through, for as long as it does. */
  private binding?: Stage[]

  constructor(
    private readonly plan: Plan,
    private readonly executor: Executor,
    private readonly hostFor: (stage: string | undefined) => Host,
  ) {}

  /**
   * Binds the flow. A reference that is opened meanwhile joins the end of its stages as one more source, so that its
   * text is sampled and judged only where a stage asks, and no sink may write to it.
   */
  async bindFlow(sources: OpenSource[], stopReading: AbortSignal): Promise<Bound> {
    const { plan, hostFor, executor } = this
    const stages = [...plan.stages]
    this.binding = stages
    const bound = await bindFlow({ ...plan, stages }, { hostFor, executor, sources, stopReading })
    this.binding = undefined

    const nodes = new Map(bound.nodes)
    for (const standIn of sources.splice(sources.length - (stages.length - plan.stages.length))) {
      const { id } = standIn.stage
      for (const reference of this.open) if (reference.id === id) reference.learnNotations(nodes.get(id)?.step as Step)
      nodes.delete(id)
      await standIn.close()
    }
    return { ...bound, nodes }
  }

  async read(stage: string | undefined, location: unknown, options: object = {}): Promise<OpenReference> {
    const { plan, executor } = this
    const host = { ...this.hostFor(stage), reference: true }
    const sources: OpenSource[] = []
    try {
      const outlined = {
        id: this.idFor(stage),
        verb: 'from',
        inputs: [],
        options: { ...options, from: location },
        path: [],
      }
      const loading = {
        z: (await import('zod')).z,
        parts: plan.parts,
        directory: plan.directory,
        templateParams: undefined,
        connections: plan.connections,
      }
      const loaded = (await loadStage(outlined, loading)) as SourceStage
      const stages = [{ ...loaded, definition: markingCatchUp(loaded.definition) }]
      const context = { hostFor: () => host, executor, sources, stopReading: host.signal }
      const bound = await bindFlow({ ...plan, stages, delivery: 'at-least-once' }, context)
      host.signal.throwIfAborted()
      const reference = new ReferenceReader(sources[0], bound, executor, host, () => this.open.delete(reference))
      this.open.add(reference)
      this.binding?.push(reference.standIn())
      return reference
    } catch (thrown) {
      await sources[0]?.close()
      // The fault is that of the stage which asked.
      const [{ message, details }] = faultsIn(thrown)
      throw new Fault(message, { ...details, stage: undefined })
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled(Array.from(this.open, (reference) => reference.close()))
  }

  /** No stage can have a dot in its id. */
  private idFor(stage = 'flow'): string {
    const base = `${stage}.reference`
    const others = this.binding?.filter(({ id }) => id.startsWith(base)).length
    return others ? `${base}${others + 1}` : base
  }
}

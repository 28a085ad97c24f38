import { errorSchema } from '../plan/bind.js'
import { batchOfFailures } from '../runtime/error-rows.js'
import type { Run } from '../runtime/run.js'
import type { PortName } from './protocol.js'
import { Sample } from './sample.js'

/** The sample of every port of a run. */
export class Samples {
  private readonly byStage = new Map<string, Map<string, Sample>>()

  constructor(run: Run, most: number) {
    run.onBound = (nodes) => {
      for (const { id, ports } of run.plan.stages) {
        const node = nodes.get(id)
        if (!node) continue
        const schemaAt = (port: string) => (port === 'error' ? errorSchema : (node.step?.schemas?.[port] ?? node.input))
        const samples = new Map(ports.map((port) => [port, new Sample(schemaAt(port), most)]))
        this.byStage.set(id, samples)
        node.taps = new Map(Array.from(samples, ([port, { wanted }]) => [port, wanted]))
      }
    }
    run.counters.onSample = (stage, port, batch) => this.at({ stage, port })?.add(batch)
    run.counters.onFailure = (failure) => {
      const sample = this.at({ stage: failure.stage, port: 'error' })
      if (sample?.wanted[0]) sample.add(batchOfFailures([failure]))
    }
  }

  at({ stage, port }: PortName): Sample | undefined {
    return this.byStage.get(stage)?.get(port)
  }

  all(): (PortName & { sample: Sample })[] {
    return [...this.byStage].flatMap(([stage, ports]) =>
      Array.from(ports, ([port, sample]) => ({ stage, port, sample })),
    )
  }
}

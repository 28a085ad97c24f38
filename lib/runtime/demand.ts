import type { Nodes } from './segment.js'

/** Which stages need no more rows: those that have said so, and those whose rows go only to such stages. */
export class Demand {
  private readonly satisfied = new Map<string, number>()

  constructor(private readonly nodes: Nodes) {}

  satisfy(stage: string, lastNeededLine: number): void {
    if (!this.satisfied.has(stage)) this.satisfied.set(stage, lastNeededLine)
  }

  /** Gives nothing while the stage still needs rows. */
  lastNeededLine(stage: string): number | undefined {
    if (this.satisfied.size === 0 || this.satisfied.has(stage)) return this.satisfied.get(stage)
    if (this.nodes.get(stage)?.writes) return undefined
    const ports = [...(this.nodes.get(stage)?.consumers ?? [])].filter(([port]) => port !== 'error')
    const lines = ports.flatMap(([, consumers]) => consumers.map((consumer) => this.lastNeededLine(consumer)))
    return lines.length === 0 || lines.includes(undefined) ? undefined : Math.max(...(lines as number[]))
  }
}

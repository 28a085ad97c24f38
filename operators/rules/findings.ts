import { Fault } from '../../lib/component/errors.js'
import type { Locate, Path } from './rule-set.js'

const MOST_SHOWN = 100

/** The line or row in a place such as `rules.yaml:7:16`, `rules.csv:7: column check` or `rules.xlsx:Rules!C7`. */
const lineOf = ({ details }: Fault) =>
  Number(/(?::|![A-Z]+)(\d+)(?::\d+$|: |$)/.exec(details.excerpt?.where ?? '')?.[1] ?? 0)

/** Gathers the faults of a rule set, so that its author sees them all at once. */
export class Findings {
  constructor(
    readonly locate: Locate,
    readonly faults: Fault[] = [],
  ) {}

  add(path: Path, message: string, hint?: string): undefined {
    this.faults.push(new Fault(message, { ...this.locate(path), hint }))
  }

  /** Gives nothing where `work` throws a fault. */
  attempt<T>(work: () => T): T | undefined {
    try {
      return work()
    } catch (thrown) {
      if (!(thrown instanceof Fault)) throw thrown
      this.faults.push(thrown)
      return undefined
    }
  }

  throwAny(): void {
    const [first, ...others] = this.faults.toSorted((a, b) => lineOf(a) - lineOf(b)).slice(0, MOST_SHOWN)
    const unshown = this.faults.length - MOST_SHOWN
    if (unshown > 0) others.push(new Fault(`the rule set has more faults: ${unshown}`))
    if (first) throw new Fault(first.message, { ...first.details, others })
  }
}

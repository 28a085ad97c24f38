import { type Excerpt, Fault, type FaultDetails } from '../component/errors.js'

const WIDEST_EXCERPT = 110

/** A flow was refused before any row moved. Its message gives every fault: where, what, and what to do. */
export class FlowError extends Error {
  override name = 'FlowError'
  readonly faults: readonly Fault[]

  constructor(found: readonly Fault[], locate?: (fault: Fault) => Excerpt | undefined) {
    const faults = found.flatMap(withOthers).map((fault) => placed(fault, locate?.(fault)))
    super(faults.map((fault) => explain(fault)).join('\n\n'))
    this.faults = faults
  }
}

function withOthers(fault: Fault): Fault[] {
  const { others, ...details } = fault.details
  return others
    ? [new Fault(fault.message, details), ...others.map((other) => Fault.of(other, details.stage))]
    : [fault]
}

/** A fault keeps its place, so that a job can gather those of several flows. */
const placed = (fault: Fault, excerpt: Excerpt | undefined) =>
  excerpt ? new Fault(fault.message, { excerpt, ...fault.details }) : fault

/** Thrown inside the engine, where several faults are found at once and none has its place in a file yet. */
export class Faults extends Error {
  constructor(readonly faults: readonly Fault[]) {
    super(faults.map((fault) => fault.message).join('\n'))
  }

  static throwAny(faults: readonly Fault[]): void {
    if (faults.length > 0) throw new Faults(faults)
  }
}

/** The faults that any thrown value stands for. */
export const faultsIn = (thrown: unknown, stage?: string): readonly Fault[] =>
  thrown instanceof Faults || thrown instanceof FlowError ? thrown.faults : [Fault.of(thrown, stage)]

function excerptOf({ text, place }: NonNullable<FaultDetails['expression']>): Excerpt {
  const lineStart = text.slice(0, place.start).lastIndexOf('\n') + 1
  const [line] = text.slice(lineStart).split('\n', 1)
  return { line, start: place.start - lineStart, end: place.end - lineStart }
}

function marked({ line, start, end }: Excerpt): string[] {
  const from = line.length > WIDEST_EXCERPT ? Math.max(0, start - WIDEST_EXCERPT / 2) : line.search(/\S|$/)
  const shown = line.slice(from, from + WIDEST_EXCERPT).replaceAll('\t', ' ')
  const marks = '^'.repeat(Math.max(1, Math.min(end, from + shown.length) - start))
  return [`    ${shown}`, `    ${' '.repeat(Math.max(0, start - from))}${marks}`]
}

export function explain({ message, details }: Fault, located?: Excerpt): string {
  const excerpt = details.excerpt ?? located ?? (details.expression && excerptOf(details.expression))
  const { step, stage } = details
  const heading = [excerpt?.where, step && `step "${step}"`, stage && `stage "${stage}"`, message]
    .filter(Boolean)
    .join(': ')
  const hints = [details.hint, excerpt?.hint].filter(Boolean).map((hint) => `  ${hint}`)
  return [heading, ...(excerpt?.line ? marked(excerpt) : []), ...hints].join('\n')
}

export interface Point {
  x: number
  y: number
}

/** What is drawn, in whatever format. It holds no secret, and its texts are not escaped yet. */
export interface Chart {
  name?: string
  boxes: Box[]
  lines: Line[]
}

/** A stage or a step. */
export interface Box {
  kind: 'source' | 'operator' | 'sink' | 'trouble' | 'step'
  verb: string
  /** Its label, or an id that its author chose. */
  name?: string
  /** The main argument. */
  detail: string
  notes: string[]
  position?: Point
  /** Whether the report, if there is one, knows it. */
  isReported?: boolean
  /** The flow of a step. */
  inside?: Chart
}

export interface Line {
  /** Places in the chart's `boxes`. */
  from: number
  to: number
  words: string[]
  dashed: boolean
}

/** One line of text, with none of the characters that XML cannot hold. */
export const printable = (text: string): string =>
  text.replace(/\s+/g, ' ').replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, '\ufffd')

export function shortened(text: string, longest: number): string {
  const characters = Array.from(text)
  return characters.length > longest ? `${characters.slice(0, longest - 1).join('')}…` : text
}

const LONGEST_LINE = 60

/** A box's lines, for the formats that do not wrap or style them. */
export const textsOf = ({ verb, name = '', detail, notes }: Box): string[] =>
  [verb, name, detail, ...notes].filter(Boolean).map((text) => shortened(printable(text), LONGEST_LINE))

/** Names boxes by their places. Those of a flow inside a step have the step's id as their `prefix`. */
export const boxIds =
  (boxes: Box[], prefix: string) =>
  (index: number): string =>
    `${prefix}${boxes[index].kind === 'step' ? 's' : 'n'}${index}`

import { type Box, boxIds, type Chart, printable, textsOf } from './chart.js'
import { colours, INK } from './palette.js'

/** Mermaid reads `$$` as mathematics even when it is escaped, and `direction TB` as an order even inside quotes. */
const escaped = (text: string) =>
  printable(text)
    .replace(/\$(?=\$)/g, '$&\u2060')
    .replace(/[^\p{L}\p{N} .,/()=+-]|(?<=direction) /gu, (mark) => `#${mark.codePointAt(0)};`)

const quoted = (texts: string[], between = '<br>') => `"${texts.map(escaped).join(between)}"`

function boxStatements(box: Box, id: string): string[] {
  if (!box.inside) return [`${id}[${quoted(textsOf(box))}]:::${box.kind}`]
  // Mermaid leaves room for only one line above a subgraph.
  const inside = ['direction TB', ...statements(box.inside, id)].map((statement) => `  ${statement}`)
  return [`subgraph ${id}[${quoted(textsOf(box), ' · ')}]`, ...inside, 'end', `class ${id} ${box.kind}`]
}

function statements({ boxes, lines }: Chart, prefix: string): string[] {
  const idOf = boxIds(boxes, prefix)
  return [
    ...boxes.flatMap((box, index) => boxStatements(box, idOf(index))),
    ...lines.map(({ from, to, words, dashed }) => {
      const label = words.length > 0 ? `|${quoted(words)}|` : ''
      return `${idOf(from)} ${dashed ? '-.->' : '-->'}${label} ${idOf(to)}`
    }),
  ]
}

export function mermaid(chart: Chart): string {
  const classes = Object.entries(colours).map(
    ([kind, { fill, stroke }]) => `classDef ${kind} fill:${fill},stroke:${stroke},color:${INK}`,
  )
  return ['flowchart TB', ...statements(chart, ''), ...classes].join('\n  ')
}

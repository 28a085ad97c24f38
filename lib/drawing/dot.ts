import { type Box, boxIds, type Chart, type Line, printable, textsOf } from './chart.js'
import { colours, INK, LINE } from './palette.js'

/** Graphviz reads entities and backslashes in a label. */
const escaped = (text: string) => printable(text).replaceAll('&', '&amp;').replace(/["\\]/g, '\\$&')

const quoted = (texts: string[]) => `"${texts.map(escaped).join('\\n')}"`

const listed = (attributes: (string | false | undefined)[]) => {
  const given = attributes.filter(Boolean)
  return given.length > 0 ? ` [${given.join(', ')}]` : ''
}

function boxStatements(box: Box, id: string): string[] {
  const { fill, stroke } = colours[box.kind]
  const look = [`label=${quoted(textsOf(box))}`, `fillcolor="${fill}"`, `color="${stroke}"`]
  if (!box.inside) return [id + listed([...look, box.position && `pos="${box.position.x},${-box.position.y}!"`])]
  const inside = [`graph${listed(look)}`, ...statements(box.inside, id)].map((statement) => `  ${statement}`)
  return [`subgraph cluster_${id} {`, ...inside, '}']
}

function statements({ boxes, lines }: Chart, prefix: string): string[] {
  const idOf = boxIds(boxes, prefix)

  /** A line cannot end at a cluster, so it runs from a flow's last stage or to its first, and is cut at the border. */
  function lineStatement({ from, to, words, dashed }: Line): string {
    const [above, below] = [boxes[from].inside, boxes[to].inside]
    const tail = idOf(from) + (above ? `n${above.boxes.findLastIndex(({ kind }) => kind !== 'trouble')}` : '')
    const head = idOf(to) + (below ? 'n0' : '')
    return `${tail} -> ${head}${listed([
      above && `ltail=cluster_${idOf(from)}`,
      below && `lhead=cluster_${idOf(to)}`,
      (above || below) && 'minlen=2',
      words.length > 0 && `label=${quoted(words.map((word) => ` ${word}`))}`,
      dashed && 'style=dashed',
    ])}`
  }

  return [...boxes.flatMap((box, index) => boxStatements(box, idOf(index))), ...lines.map(lineStatement)]
}

export function dot(chart: Chart): string {
  const font = `fontname=Helvetica, fontcolor="${INK}"`
  const defaults = [
    `graph [compound=true, inputscale=72, style="rounded,filled", ${font}, fontsize=11, fillcolor=white]`,
    `node [shape=box, style="rounded,filled", margin="0.15,0.1", ${font}, fontsize=11]`,
    `edge [color="${LINE}", ${font}, fontsize=10]`,
  ]
  return `${[`digraph ${quoted([chart.name ?? 'job'])} {`, ...defaults, ...statements(chart, '')].join('\n  ')}\n}`
}

import { Graph, layout } from '@dagrejs/dagre'
import type { Drawing, DrawnNode } from '../../../plan/drawing.js'

export interface Box {
  x: number
  y: number
  width: number
  height: number
}

// These agree with graph.css.
const WIDTH = 184
const HEAD = 60
const PORT_ROW = 20
const GAP = 20

/** A sink has one more row, for what it has written. */
const heightOf = ({ verb, ports }: DrawnNode) => HEAD + PORT_ROW * (ports.length + (verb === 'to' ? 1 : 0))

const overlap = (a: Box, b: Box) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height

/** A stage with a position stays there, and the others are laid out from left to right around it. */
export function boxesOf({ nodes, links }: Drawing): Box[] {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: GAP, ranksep: 48 })
  // By index, since dagre keeps its nodes in plain objects, where some ids would be taken.
  const keyOf = (id: string) => `n${nodes.findIndex((node) => node.id === id)}`
  for (const node of nodes) graph.setNode(keyOf(node.id), { width: WIDTH, height: heightOf(node) })
  for (const { id, ports } of nodes) {
    const own = ports.flatMap((port) => links.filter((link) => link.from === id && link.port === port && !link.implied))
    for (const { to } of own) graph.setEdge(keyOf(id), keyOf(to), {})
  }
  // The order of the ports is kept, where dagre's search for a better one would cross their links.
  layout(graph, { disableOptimalOrderHeuristic: true })

  const boxes = nodes.map(({ id, position }): Box => {
    const { x, y, width, height } = graph.node(keyOf(id))
    return { x: x - width / 2, y: y - height / 2, ...position, width, height }
  })
  const placed = boxes.filter((_, at) => nodes[at].position)
  for (const box of boxes.filter((_, at) => !nodes[at].position)) {
    while (placed.some((other) => overlap(box, other))) box.y += GAP
    placed.push(box)
  }
  return boxes
}

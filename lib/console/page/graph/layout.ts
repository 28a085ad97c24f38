import { Graph, layout } from '@dagrejs/dagre'
import type { Drawing, DrawnNode } from '../../../plan/drawing.js'

export interface Point {
  x: number
  y: number
}

export interface Box extends Point {
  width: number
  height: number
}

// These agree with graph.css.
const WIDTH = 184
const HEAD = 60
const PORT_ROW = 20

const GAP = 20
export const COLUMN_GAP = 48

/** A sink has one more row, for what it has written. */
const heightOf = ({ verb, ports }: DrawnNode) => HEAD + PORT_ROW * (ports.length + (verb === 'to' ? 1 : 0))

const overlap = (a: Box, b: Box) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height + GAP && b.y < a.y + a.height + GAP

/** A stage with a position stays there, and the others are laid out from left to right around it. */
export function boxesOf({ nodes, links }: Drawing): Box[] {
  const graph = new Graph().setGraph({ rankdir: 'LR', align: 'UL', nodesep: GAP, ranksep: COLUMN_GAP })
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
    // dagre lines up the middles. With their tops there instead, a chain of stages has straight links.
    return { x: x - width / 2, y, ...position, width, height }
  })
  const placed = boxes.filter((_, at) => nodes[at].position)
  for (const box of boxes.filter((_, at) => !nodes[at].position).sort((a, b) => a.y - b.y)) {
    while (placed.some((other) => overlap(box, other))) box.y += PORT_ROW / 2
    placed.push(box)
  }
  return boxes
}

/** The height at which a link can pass the stages between its ends. Gives nothing if none is in its way. */
export function laneBetween(from: Point, to: Point, boxes: Box[]): number | undefined {
  const between = boxes.filter(({ x, width }) => x > from.x && x + width < to.x)
  const covers = ({ y, height }: Box, top: number, bottom = top) => y - GAP / 2 < bottom && top < y + height + GAP / 2
  if (!between.some((box) => covers(box, Math.min(from.y, to.y), Math.max(from.y, to.y)))) return undefined
  const middle = (from.y + to.y) / 2
  return between
    .flatMap(({ y, height }) => [y - GAP / 2, y + height + GAP / 2])
    .filter((lane) => !between.some((box) => covers(box, lane)))
    .sort((a, b) => Math.abs(a - middle) - Math.abs(b - middle))[0]
}

import { Graph, layout } from '@dagrejs/dagre'
import type { Line, Point } from '../chart.js'
import { around, type Layout, middleOf, type Size, spreadAlong } from './geometry.js'

const PAGE_WIDTH = 800

const edgeOf = ({ from, to }: Line, index: number) => ({ v: `n${from}`, w: `n${to}`, name: `e${index}` })

/** Boxes are centred over their branches, unless that makes a long flow drift off the page. */
function arranged(sizes: Size[], lines: Line[], labels: Size[]) {
  // Lines with words fan out further, and need more room to bend.
  const ranksep = labels.some(({ height }) => height > 0) ? 64 : 40
  function aligned(align?: 'UL' | 'UR') {
    const graph = new Graph({ multigraph: true }).setGraph({ align, nodesep: 28, edgesep: 18, ranksep })
    for (const [index, size] of sizes.entries()) graph.setNode(`n${index}`, { ...size })
    for (const [index, line] of lines.entries()) graph.setEdge(edgeOf(line, index), { ...labels[index], labelpos: 'c' })
    // Branches keep the order in which they are written.
    layout(graph, { disableOptimalOrderHeuristic: true })
    return { graph, width: graph.graph().width }
  }
  const centred = aligned()
  if (centred.width <= PAGE_WIDTH) return centred.graph
  return [centred, aligned('UL'), aligned('UR')].sort((a, b) => a.width - b.width)[0].graph
}

/** Lays boxes out in rows from the top down, with a way for each line between them. */
export function layered(sizes: Size[], lines: Line[], labels: Size[]): Layout {
  const graph = arranged(sizes, lines, labels)
  const edges = lines.map(edgeOf)
  const areas = sizes.map((size, index) => around(graph.node(`n${index}`), size))
  const labelAreas = edges.map((edge, index) => {
    const { x, y, points } = graph.edge(edge)
    return around(x === undefined ? points[1] : { x, y }, labels[index])
  })

  /** A line goes straight down through a row, so that it bends only where there is no box and no label. */
  function throughRow({ x, y }: Point): [Point, Point] {
    const inRow = [...areas, ...labelAreas].filter((area) => Math.abs(middleOf(area).y - y) < 1)
    const reach = Math.max(0, ...inRow.map(({ height }) => height / 2))
    return [
      { x, y: y - reach },
      { x, y: y + reach },
    ]
  }

  const ways: Point[][] = edges.map((edge) => graph.edge(edge).points.slice(1, -1))

  function meeting(index: number, end: 'from' | 'to'): Point {
    const area = areas[lines[index][end]]
    const sharing = [...lines.keys()].filter((other) => lines[other][end] === lines[index][end])
    const heading = sharing.map((other) => (ways[other].at(end === 'from' ? 0 : -1) as Point).x)
    const { x, y } = middleOf(area)
    return { x: x + spreadAlong(area.width, heading)[sharing.indexOf(index)], y }
  }

  const routes = lines.map(({ from, to }, index) => {
    const [start, end] = [meeting(index, 'from'), meeting(index, 'to')]
    const points = [
      { x: start.x, y: areas[from].y + areas[from].height },
      throughRow(start)[1],
      ...ways[index].flatMap(throughRow),
      throughRow(end)[0],
      { x: end.x, y: areas[to].y },
    ]
    return { points, axis: 'y' as const, label: middleOf(labelAreas[index]) }
  })
  return { areas, routes }
}

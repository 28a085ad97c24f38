import type { Chart, Point } from '../chart.js'
import { type Area, type Layout, middleOf, type Route, type Size, spreadAlong } from './geometry.js'

/** Room for a line and its words. */
const GAP = { x: 84, y: 56 }
const MOST_STRETCH = 4
/** Far enough out, adding to a float no longer changes it, and a box could never be moved aside. */
const FURTHEST = 1e6

const extent = { x: 'width', y: 'height' } as const

const gapBetween = (a: Area, b: Area, axis: keyof Point) =>
  Math.max(b[axis] - a[axis] - a[extent[axis]], a[axis] - b[axis] - b[extent[axis]])

const crowds = (a: Area, b: Area) => gapBetween(a, b, 'x') < GAP.x && gapBetween(a, b, 'y') < GAP.y

const isCrowded = (areas: Area[]) => areas.some((area, index) => areas.slice(0, index).some((b) => crowds(area, b)))

/** Positions may have been chosen for smaller boxes. */
function stretched(areas: Area[]): Area[] {
  for (let factor = 1; factor <= MOST_STRETCH; factor += 0.125) {
    const moved = areas.map((area) => ({ ...area, x: area.x * factor, y: area.y * factor }))
    if (!isCrowded(moved)) return moved
  }
  return areas
}

const inReach = (value: number) => Math.max(-FURTHEST, Math.min(value, FURTHEST))

const areaAt = ({ x, y }: Point, { width, height }: Size): Area => ({ x: inReach(x), y: inReach(y), width, height })

function areasOf({ boxes, lines }: Chart, sizes: Size[]): Area[] {
  const placed = new Map<number, Area>()
  function put(index: number, area: Area): void {
    for (;;) {
      const inTheWay = [...placed.values()].find((other) => crowds(area, other))
      if (!inTheWay) break
      area.y = Math.ceil(inTheWay.y + inTheWay.height + GAP.y)
    }
    placed.set(index, area)
  }

  const told = [...boxes.keys()].filter((index) => boxes[index].position)
  const toldAreas = stretched(told.map((index) => areaAt(boxes[index].position as Point, sizes[index])))
  for (const [at, index] of told.entries()) put(index, toldAreas[at])

  for (const [index, size] of sizes.entries()) {
    if (placed.has(index)) continue
    const above = placed.get(lines.find(({ from, to }) => to === index && placed.has(from))?.from ?? -1)
    const below = placed.get(lines.find(({ from, to }) => from === index && placed.has(to))?.to ?? -1)
    const neighbour = above ?? below ?? toldAreas[0]
    const y = below && !above ? below.y - size.height - GAP.y : neighbour.y + neighbour.height + GAP.y
    const area = { x: middleOf(neighbour).x - size.width / 2, y, ...size }
    while ([...placed.values()].some((other) => crowds(area, other))) area.x += GAP.x / 4
    placed.set(index, area)
  }
  return boxes.map((_, index) => placed.get(index) as Area)
}

/** Keeps the boxes that have a position there, and joins the sides that face each other. */
export function positioned(chart: Chart, sizes: Size[]): Layout {
  const areas = areasOf(chart, sizes)
  const ends = chart.lines.map(({ from, to }) => {
    const [a, b] = [areas[from], areas[to]]
    const axis: keyof Point = gapBetween(a, b, 'y') >= GAP.y ? 'y' : 'x'
    return [
      { area: a, other: b, axis, isFarSide: b[axis] > a[axis] },
      { area: b, other: a, axis, isFarSide: a[axis] > b[axis] },
    ]
  })

  function pointOf(end: (typeof ends)[number][number]): Point {
    const { area, axis, isFarSide } = end
    const across = axis === 'x' ? 'y' : 'x'
    const sharing = ends
      .flat()
      .filter((each) => each.area === area && each.axis === axis && each.isFarSide === isFarSide)
    const heading = sharing.map(({ other }) => middleOf(other)[across])
    const point = middleOf(area)
    point[across] += spreadAlong(area[extent[across]], heading)[sharing.indexOf(end)]
    point[axis] = area[axis] + (isFarSide ? area[extent[axis]] : 0)
    return point
  }

  const routes = ends.map((pair): Route => {
    const [start, end] = pair.map(pointOf)
    return { points: [start, end], axis: pair[0].axis, label: { x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 } }
  })
  return { areas, routes }
}

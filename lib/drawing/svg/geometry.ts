import type { Point } from '../chart.js'

export interface Size {
  width: number
  height: number
}

/** From its top left corner. */
export interface Area extends Point, Size {}

/** A line's way from box to box. */
export interface Route {
  points: Point[]
  /** The axis along which it leaves and meets each point. */
  axis: keyof Point
  /** The middle of its words. */
  label: Point
}

/** In the order of a chart's boxes and lines. */
export interface Layout {
  areas: Area[]
  routes: Route[]
}

export const middleOf = ({ x, y, width, height }: Area): Point => ({ x: x + width / 2, y: y + height / 2 })

export const around = ({ x, y }: Point, { width, height }: Size): Area => ({
  x: x - width / 2,
  y: y - height / 2,
  width,
  height,
})

export function boundsOf(areas: Area[]): Area {
  const x = Math.min(...areas.map((area) => area.x))
  const y = Math.min(...areas.map((area) => area.y))
  const right = Math.max(...areas.map((area) => area.x + area.width))
  const bottom = Math.max(...areas.map((area) => area.y + area.height))
  return { x, y, width: Math.ceil(right - x), height: Math.ceil(bottom - y) }
}

const WIDEST_SPACING = 18

/** How far from the middle of a side each line meets it. They keep the order of where they are `heading`. */
export function spreadAlong(length: number, heading: number[]): number[] {
  const spacing = Math.min(WIDEST_SPACING, length / (heading.length + 1))
  const order = [...heading.keys()].sort((a, b) => heading[a] - heading[b])
  return heading.map((_, line) => spacing * (order.indexOf(line) - (heading.length - 1) / 2))
}

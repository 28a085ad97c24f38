import { BaseEdge, type Edge, type EdgeProps, getBezierPath } from '@xyflow/react'
import { type Box, COLUMN_GAP, laneBetween } from './layout.js'

export type LinkEdgeType = Edge<{ boxes: Box[] }, 'link'>

const bend = (x1: number, y1: number, x2: number, y2: number) =>
  `C${(x1 + x2) / 2},${y1} ${(x1 + x2) / 2},${y2} ${x2},${y2}`

/** A link that has stages in its way goes round them, where it would otherwise be hidden behind them. */
export function LinkEdge({ data, ...ends }: EdgeProps<LinkEdgeType>) {
  const { sourceX, sourceY, targetX, targetY } = ends
  const lane = laneBetween({ x: sourceX, y: sourceY }, { x: targetX, y: targetY }, data?.boxes ?? [])
  if (lane === undefined) return <BaseEdge path={getBezierPath(ends)[0]} />
  const leaving = bend(sourceX, sourceY, sourceX + COLUMN_GAP, lane)
  const arriving = bend(targetX - COLUMN_GAP, lane, targetX, targetY)
  return <BaseEdge path={`M${sourceX},${sourceY} ${leaving} H${targetX - COLUMN_GAP} ${arriving}`} />
}

import { Fault } from '../component/errors.js'
import { faultsUnder } from '../jobs/faults.js'
import type { StageReport } from '../metrics/report.js'
import { draw } from '../plan/draw.js'
import type { DrawnLink, DrawnNode } from '../plan/drawing.js'
import { Faults, faultsIn } from '../plan/flow-error.js'
import { checkLinks } from '../plan/graph.js'
import { outline } from '../plan/outline.js'
import { Parts } from '../plan/parts.js'
import type { Described } from '../plan/spec.js'
import type { Box, Chart, Line } from './chart.js'

const counted = (count: number) => count.toLocaleString('en-US')

/** The console draws a flow that is being edited, whatever its links. A finished drawing must not hide such faults. */
function refuseBrokenLinks({ spec, use }: Described): void {
  if (spec.flow.length === 0) throw new Fault('the flow has no stages', { hint: 'Start it with from.', path: ['flow'] })
  const stages = outline(spec, new Parts(use).names('operator'))
  try {
    checkLinks(stages)
  } catch (thrown) {
    const pathOf = ({ details }: Fault) => stages.find(({ id }) => id === details.stage)?.path ?? []
    throw new Faults(faultsIn(thrown).flatMap((fault) => faultsUnder(pathOf(fault), fault)))
  }
}

function kindOf(verb: string): Box['kind'] {
  if (verb === 'from') return 'source'
  return verb === 'to' || verb === 'scd' ? 'sink' : 'operator'
}

function stageBox({ id, verb, label, detail, position }: DrawnNode, hasOwnId: boolean, counts?: StageReport): Box {
  const notes = Object.entries(counts?.dropped ?? {})
    .filter(([, count]) => count > 0)
    .map(([port, count]) => `${port}: ${counted(count)} dropped`)
  const name = label ?? (hasOwnId ? id : undefined)
  return { kind: kindOf(verb), verb, name, detail, notes, position, isReported: counts !== undefined }
}

const errorsBox = ({ id, verb, detail }: DrawnNode): Box => ({
  kind: 'trouble',
  verb,
  name: id,
  detail,
  notes: ['error rows of any stage'],
})

/** `reported` has the stages that a report knows. */
export async function flowChart(flow: Described, reported: readonly StageReport[]): Promise<Chart> {
  refuseBrokenLinks(flow)
  const { nodes, links } = await draw(flow)
  const placeOf = (id: string) => nodes.findIndex((node) => node.id === id)
  const countsOf = (id: string) => reported.find((stage) => stage.id === id)

  function linesOf({ from, port, to, implied }: DrawnLink): Line[] {
    const counts = countsOf(from)
    const rows = counts && Object.hasOwn(counts.rowsOut, port) ? counts.rowsOut[port] : 0
    if (implied && rows === 0) return []
    const words = port === 'out' ? [] : [/^\d+$/.test(port) ? `link ${port}` : port]
    if (counts) words.push(`${counted(rows)} ${rows === 1 ? 'row' : 'rows'}`)
    return [{ from: placeOf(from), to: placeOf(to), words, dashed: port === 'reject' || port === 'error' }]
  }

  const boxes = nodes.map((node, index) => {
    const written = flow.spec.flow.at(index)
    return written ? stageBox(node, written.id !== undefined, countsOf(node.id)) : errorsBox(node)
  })
  return { name: flow.spec.name, boxes, lines: links.flatMap(linesOf) }
}

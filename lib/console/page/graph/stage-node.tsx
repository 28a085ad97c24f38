import { Handle, type Node, type NodeProps, Position } from '@xyflow/react'
import type { DrawnNode } from '../../../plan/drawing.js'
import { count, plural, short, toneOf } from '../format.js'
import { VerbIcon } from '../icon.js'
import { useJob } from '../job.js'

export type StageNodeType = Node<{ stage: DrawnNode }, 'stage'>

/** There is room for little, and a topic or a table says more than its server. */
const withoutServer = (detail: string) => detail.replace(/^(\w+:)\/\/[^/\s]+(?=\/.)/, '$1…')

export function StageNode({ data: { stage } }: NodeProps<StageNodeType>) {
  const { counts, flow, faults, isRunning, at, showRows, view, stage: selected } = useJob()
  const { id, verb, label, detail, ports } = stage
  const live = counts.get(id)
  const faultCount = faults.filter((fault) => fault.stage === id).length
  const lag = live?.lag?.reduce((sum, each) => sum + each.lag, 0)
  const isConnectable = view.editing !== undefined
  // The job’s errors location reads every error port, and so many links would hide the flow.
  const takesErrors = view.drawing.links.some(({ to, implied }) => to === id && implied)
  const rowsAt = (port: string) => live && (Object.hasOwn(live.rowsOut, port) ? live.rowsOut[port] : 0)

  return (
    <div className={faultCount > 0 ? 'stage faulty' : 'stage'}>
      <div className="badges">
        {faultCount > 0 && <span className="tag error">{faultCount === 1 ? 'Fault' : `${faultCount} faults`}</span>}
        {flow?.bottleneck === id && <span className="tag reject">Bottleneck</span>}
        {lag !== undefined && <span className="tag rows">Lag {short(lag)}</span>}
      </div>
      {verb !== 'from' && !takesErrors && (
        <Handle type="target" position={Position.Left} isConnectable={isConnectable} isConnectableStart={false} />
      )}
      <div className="head">
        <VerbIcon verb={verb} />
        <b title={id}>{label ?? id}</b>
        {live && isRunning && <span className="figure">{short(live.rate)}/s</span>}
      </div>
      <code title={detail}>
        <i>{verb}</i> {withoutServer(detail)}
      </code>
      {verb === 'to' && (
        <div className="port">
          <span>{takesErrors ? 'from all stages' : flow?.kind === 'preview' ? 'would write' : 'written'}</span>{' '}
          <b>{live && count(rowsAt('out') ?? 0)}</b>
        </div>
      )}
      {ports.map((port) => {
        // Some ports, such as the one for all of a route’s links, count only if something reads them.
        const isIdle =
          toneOf(port) === 'rows' && !view.drawing.links.some((link) => link.from === id && link.port === port)
        const rows = rowsAt(port) || (isIdle ? undefined : rowsAt(port))
        return (
          <button
            type="button"
            key={port}
            className={`port nodrag ${toneOf(port)} ${rows ? 'used' : ''}`}
            aria-label={`${id}.${port}${rows === undefined ? '' : `: ${plural(rows, 'row')}`}`}
            aria-current={at?.stage === id && at.port === port}
            tabIndex={selected === id ? 0 : -1}
            onClick={(event) => {
              event.stopPropagation()
              showRows({ stage: id, port })
            }}
          >
            <span>{port}</span> <b>{rows !== undefined && count(rows)}</b>
            <Handle type="source" id={port} position={Position.Right} isConnectable={isConnectable} />
          </button>
        )
      })}
    </div>
  )
}

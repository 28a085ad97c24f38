import { useState } from 'react'
import type { Table } from '../../protocol.js'
import { useCall } from '../api.js'
import { count, plural } from '../format.js'
import { useJob } from '../job.js'
import { DataTable } from './data-table.js'
import { NoRows } from './no-rows.js'

/** An error row's reason comes first, and its stage goes without saying. */
function byReason({ columns, rows, sampled }: Table): Table {
  const order = ['message', 'code', 'source', 'position', 'record'].map((name) =>
    columns.findIndex((each) => each.name === name),
  )
  return {
    columns: order.map((at) => ({ ...columns[at], type: 'untyped' })),
    rows: rows.map((row) => order.map((at) => row[at])),
    sampled,
  }
}

export function Rows() {
  const { at, step, samples, flow, counts, isRunning } = useJob()
  const [follows, setFollows] = useState(true)
  const isLive = isRunning && flow?.kind === 'run'
  const tick = isLive && follows ? Math.floor(flow.seconds) : 0
  const request = at && flow && { step, at, fresh: isLive && follows }
  const { reply } = useCall('rows', request, [samples, tick])
  if (!at || !reply?.sampled) return <NoRows at={at} />

  const total = Math.max(counts.get(at.stage)?.rowsOut[at.port] ?? 0, reply.rows.length)
  return (
    <>
      <DataTable table={at.port === 'error' ? byReason(reply) : reply} />
      <footer>
        <span>
          {total > reply.rows.length && `${count(reply.rows.length)} of `}
          {plural(total, 'row')}
          {flow?.kind === 'preview' && ' in the preview'}
        </span>
        <span className="note">{flow?.kind === 'preview' && flow.notes.join(' ')}</span>
        {isLive && (
          <label>
            <input type="checkbox" checked={follows} onChange={({ target }) => setFollows(target.checked)} /> Follow
          </label>
        )}
      </footer>
    </>
  )
}

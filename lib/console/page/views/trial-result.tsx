import { useState } from 'react'
import type { Trial } from '../../protocol.js'
import { count, toneOf } from '../format.js'
import { DataTable } from './data-table.js'

/** The rows that a tried stage sent down each port. `names` says what to call the ports. */
export function TrialResult({ trial, names }: { trial: Trial; names: Record<string, string> }) {
  const [chosen, choose] = useState<string>()
  const shown = trial.ports.find(({ port }) => port === chosen) ?? trial.ports.find((each) => each.count > 0)
  return (
    <>
      <div className="outcomes">
        {trial.ports.map(({ port, count: rows }) => (
          <button
            type="button"
            key={port}
            className={toneOf(port)}
            aria-pressed={port === shown?.port}
            onClick={() => choose(port)}
          >
            <b>{count(rows)}</b> {names[port]}
          </button>
        ))}
      </div>
      {shown?.count ? <DataTable table={shown.table} /> : <div className="empty">No rows.</div>}
    </>
  )
}

import { useState } from 'react'
import { useCall } from '../api.js'
import { FaultNote, FaultNotes } from '../fault-note.js'
import { TextInput } from '../forms/text-input.js'
import { useJob } from '../job.js'
import { DataTable } from './data-table.js'
import { NoRows } from './no-rows.js'
import { TrialResult } from './trial-result.js'

const TYPING_MILLISECONDS = 150
const names = {
  condition: { out: 'passed', reject: 'rejected', error: 'errors' },
  value: { out: 'values', error: 'errors' },
}

export function Tester() {
  const { tab, at, step, samples, flow, columnsAt, edit } = useJob()
  const [text, setText] = useState('')
  const [as, setAs] = useState<'condition' | 'value'>('condition')
  const isShown = tab === 'Expression'
  const sample = useCall('rows', isShown && at && flow ? { step, at } : undefined, samples).reply
  const request = at && sample?.sampled && text.trim() ? { step, at, text, as } : undefined
  const { reply, error } = useCall('tryExpression', request, samples, TYPING_MILLISECONDS)
  if (!isShown) return null

  const columns = [...(sample?.columns.map(({ name }) => name) ?? []), ...columnsAt(at ? [at] : [])]
  const isFaulty = Boolean(error || reply?.faults.length)
  return (
    <>
      <div className="tester">
        <select aria-label="Try it as" value={as} onChange={({ target }) => setAs(target.value as typeof as)}>
          <option value="condition">Condition</option>
          <option value="value">Value</option>
        </select>
        <TextInput
          label="Expression"
          placeholder="As in SQL. Ctrl+Space lists the columns."
          value={text}
          columns={columns}
          isInvalid={isFaulty}
          onInput={setText}
        />
        {as === 'condition' && (
          <button
            type="button"
            className="button"
            disabled={!reply || isFaulty}
            onClick={() => edit({ kind: 'add', verb: 'filter', input: at, main: text })}
          >
            Add as a filter
          </button>
        )}
      </div>
      {isFaulty ? (
        <div className="scroller padded">
          {error ? <FaultNote fault={{ message: error }} /> : <FaultNotes faults={reply?.faults ?? []} />}
        </div>
      ) : reply ? (
        <TrialResult trial={reply} names={names[as]} />
      ) : sample?.sampled ? (
        <DataTable table={sample} />
      ) : (
        <NoRows at={at} />
      )}
    </>
  )
}

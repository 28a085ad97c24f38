import { FaultNote } from '../fault-note.js'
import { useJob } from '../job.js'

export function Faults() {
  const { faults, isChecked, select } = useJob()
  if (faults.length === 0) return <div className="empty">{isChecked ? 'No faults found.' : 'Checking…'}</div>
  return (
    <div className="scroller padded">
      {faults.map((fault) => (
        <div className="listed-fault" key={JSON.stringify(fault)}>
          <button type="button" className="link" onClick={() => select(fault.stage)}>
            {fault.stage ?? 'The job'}
          </button>
          <FaultNote fault={fault} />
        </div>
      ))}
    </div>
  )
}

import { FaultNotes } from '../fault-note.js'
import { Icon } from '../icon.js'
import { useJob } from '../job.js'

/** Stands where the graph would be, and says how to get one. */
export function NoStages({ onAdd }: { onAdd(): void }) {
  const { view, faults } = useJob()
  if (!view.editing) return <div className="empty">This flow is shown once it starts.</div>
  if (faults.length > 0) {
    return (
      <div className="empty">
        <h2>This job cannot be drawn</h2>
        <FaultNotes faults={faults} />
        <p>Mend the file, and reload it.</p>
      </div>
    )
  }
  if (view.steps && !view.step) return <div className="empty">No step of this job is a flow.</div>
  return (
    <div className="empty">
      <h2>No stages yet</h2>
      <p>A flow reads rows from a source, works on them in stages, and writes them to a sink.</p>
      <button type="button" className="button primary" onClick={onAdd}>
        <Icon name="plus" /> Add a source
      </button>
    </div>
  )
}

import type { PortName } from '../../protocol.js'
import { Icon } from '../icon.js'
import { useJob } from '../job.js'

/** Stands where sample rows would be, and says how to get some. */
export function NoRows({ at }: { at?: PortName }) {
  const { flow, view, start, live, isRunning } = useJob()
  if (flow?.failure) return <pre className="failure">{flow.failure}</pre>
  if (live.hasEnded) return <div className="empty">The console has ended, and its sample rows with it.</div>
  const wasReached = flow?.stages.some(({ id }) => id === at?.stage)
  const none = at?.port === 'error' ? 'No row has failed here.' : 'No row has come this way.'
  return (
    <div className="empty">
      <p>
        {isRunning
          ? 'Waiting for rows…'
          : wasReached || !view.editing
            ? none
            : 'A preview runs the first rows, and writes nothing.'}
      </p>
      {view.editing && at && !live.isBusy && (
        <button type="button" className="button" onClick={() => start('preview')}>
          <Icon name="eye" /> {wasReached ? 'Preview again' : 'Get sample rows'}
        </button>
      )}
    </div>
  )
}

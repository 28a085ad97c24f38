import type { LiveFlow } from '../../protocol.js'
import { count, duration, percent, short } from '../format.js'
import { useJob } from '../job.js'

/** The least of 1, 2 and 5 times a power of ten that holds a value. */
function ceilingOf(value: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, value)))
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10)
}

function Plot({ flow: { history, rate, seconds } }: { flow: LiveFlow }) {
  // A run that ended before its second reading has only its average.
  const points = history.length > 1 ? history : [0, seconds].map((at) => ({ seconds: at, rate }))
  const [first, last] = [points[0].seconds, points[points.length - 1].seconds]
  const top = ceilingOf(Math.max(...points.map((point) => point.rate)))
  const line = points
    .map((point) => `${(100 * (point.seconds - first)) / (last - first || 1)},${100 - (100 * point.rate) / top}`)
    .join(' ')
  return (
    <figure className="plot">
      <figcaption>
        <b>{count(rate)}</b> rows a second
      </figcaption>
      <div className="scale">
        <span>{short(top)}</span> <span>{short(top / 2)}</span> <span>0</span>
      </div>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="Rows read a second, over time">
        <path className="grid" d="M0 0H100M0 50H100M0 100H100" />
        <polygon points={`0,100 ${line} 100,100`} />
        <polyline points={line} />
      </svg>
      <div className="times">
        <span>{duration(first)}</span> <span>{duration(last)}</span>
      </div>
    </figure>
  )
}

function StageTable({ flow }: { flow: LiveFlow }) {
  const { view, counts, select } = useJob()
  const stages = view.drawing.nodes.flatMap(({ id }) => counts.get(id) ?? [])
  const lags = stages.flatMap(({ lag }) => lag ?? [])
  return (
    <div className="scroller">
      <table className="data figures">
        <thead>
          <tr>
            <th>Stage</th>
            {['Rows in', 'A second', 'Rejects', 'Errors'].map((name) => (
              <th key={name} className="number">
                {name}
              </th>
            ))}
            <th>Share of work</th>
          </tr>
        </thead>
        <tbody>
          {stages.map(({ id, rowsIn, rowsOut, rate, share }) => (
            <tr key={id}>
              <td>
                <button type="button" className="link" onClick={() => select(id)}>
                  {id}
                </button>
              </td>
              <td className="number">{count(rowsIn)}</td>
              <td className="number">{short(rate)}</td>
              <td className="number">{rowsOut.reject ? count(rowsOut.reject) : ''}</td>
              <td className="number error">{rowsOut.error ? count(rowsOut.error) : ''}</td>
              <td>
                <span className={id === flow.bottleneck ? 'meter reject' : 'meter rows'}>
                  <span style={{ width: percent(share) }} />
                </span>
                {percent(share)}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {lags.length > 0 && (
        <table className="data figures">
          <thead>
            <tr>
              <th>Topic</th>
              <th className="number">Partition</th>
              <th className="number">Lag</th>
            </tr>
          </thead>
          <tbody>
            {lags.map(({ topic, partition, lag }) => (
              <tr key={`${topic} ${partition}`}>
                <td>{topic}</td>
                <td className="number">{partition}</td>
                <td className="number">{count(lag)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </div>
  )
}

export function Activity() {
  const { flow, live } = useJob()
  const failure = flow?.failure ?? live.failure
  return (
    <>
      {failure && <pre className="failure">{failure}</pre>}
      {flow ? (
        <div className="activity">
          <Plot flow={flow} />
          <StageTable flow={flow} />
        </div>
      ) : (
        <div className="empty">This flow has not run yet.</div>
      )}
      {flow && flow.notes.length > 0 && <footer className="note">{flow.notes.join(' ')}</footer>}
    </>
  )
}

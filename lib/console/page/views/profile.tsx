import type { ColumnProfile } from '../../../data/profile.js'
import { useCall } from '../api.js'
import { count, plural } from '../format.js'
import { useJob } from '../job.js'
import { NoRows } from './no-rows.js'

const MOST_COMMON_VALUES = 4
const rounded = new Intl.NumberFormat('en-US', { maximumFractionDigits: 2 })

function Histogram({ column: { name, histogram, min, max } }: { column: ColumnProfile }) {
  const tallest = Math.max(1, ...(histogram ?? []).map((bin) => bin.count))
  return (
    <figure>
      <div className="histogram" role="img" aria-label={`Histogram of ${name}`}>
        {histogram?.map((bin) => (
          <span key={bin.from} title={`${bin.from} up to ${bin.to}: ${plural(bin.count, 'row')}`}>
            <span style={{ height: `${(100 * bin.count) / tallest}%` }} />
          </span>
        ))}
      </div>
      <figcaption>
        <span>{min}</span> <span>{max}</span>
      </figcaption>
    </figure>
  )
}

function Commonest({ column: { commonest } }: { column: ColumnProfile }) {
  return (
    <figure>
      {commonest.slice(0, MOST_COMMON_VALUES).map(({ value, count: rows }) => (
        <div className="common" key={value}>
          <span className="bar" style={{ width: `${(100 * rows) / commonest[0].count}%` }} />
          <span title={value}>{value}</span> <span>{count(rows)}</span>
        </div>
      ))}
    </figure>
  )
}

function ColumnCard({ column }: { column: ColumnProfile }) {
  const { name, type, distinctCount, distinctIsEstimate, nullPercentage, average, averageLength, misfitCount } = column
  const figures = {
    Distinct: `${distinctIsEstimate ? '≈ ' : ''}${count(distinctCount)}`,
    Null: `${rounded.format(nullPercentage)}%`,
    ...(average === null
      ? averageLength !== null && { Length: rounded.format(averageLength) }
      : { Average: rounded.format(average) }),
  }
  return (
    <article className="column-card" aria-label={name}>
      <h3>
        <span title={name}>{name}</span> <span className="tag">{type}</span>
      </h3>
      {column.histogram ? <Histogram column={column} /> : <Commonest column={column} />}
      <dl>
        {Object.entries(figures).map(([term, figure]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      {misfitCount > 0 && (
        <p className="note">
          {count(misfitCount)} not of this type, such as <code>{column.misfitExample}</code>
        </p>
      )}
      {column.note && <p className="note">{column.note}</p>}
    </article>
  )
}

export function ProfileView() {
  const { at, step, samples, flow } = useJob()
  const { reply, error } = useCall('profile', at && flow && { step, at }, samples)
  if (error) return <pre className="failure">{error}</pre>
  if (!reply?.profile) return <NoRows at={at} />
  const { rows, columns } = reply.profile
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <section className="scroller padded cards" tabIndex={0} aria-label="Columns">
        {columns.map((column) => (
          <ColumnCard key={column.name} column={column} />
        ))}
      </section>
      <footer>
        {reply.isOfWholeRun
          ? `Of all ${plural(rows, 'row')}.`
          : `Of ${plural(rows, 'sample row')}. A profile stage gives the figures of a whole run.`}
      </footer>
    </>
  )
}

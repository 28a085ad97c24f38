// biome-ignore-all lint/suspicious/noArrayIndexKey: a sample row has nothing but its place.
import { memo } from 'react'
import type { Table } from '../../protocol.js'

const numeric = /^[-+]?[\d,.]+$/

export const DataTable = memo(({ table: { columns, rows } }: { table: Table }) => {
  const classes = columns.map((_, at) =>
    rows.some((row) => row[at]) && rows.every((row) => !row[at] || numeric.test(row[at])) ? 'number' : undefined,
  )
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <section className="scroller" tabIndex={0} aria-label="Sample rows">
      <table className="data">
        <thead>
          <tr>
            {columns.map(({ name, type }, at) => (
              <th key={at} className={classes[at]}>
                {name} {type !== 'untyped' && type !== 'json' && <small>{type}</small>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {row.map((cell, at) => (
                <td key={at} className={classes[at]} title={cell && cell.length > 40 ? cell : undefined}>
                  {cell ?? <i>null</i>}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  )
})

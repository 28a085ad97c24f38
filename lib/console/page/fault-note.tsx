import type { ShownFault } from '../protocol.js'

export function FaultNote({ fault: { message, hint, expression } }: { fault: Omit<ShownFault, 'path'> }) {
  return (
    <div className="fault-note">
      <b>{message}</b>
      {expression?.text && (
        <code>
          {expression.text.slice(0, expression.start)}
          <mark>{expression.text.slice(expression.start, expression.end) || ' '}</mark>
          {expression.text.slice(expression.end)}
        </code>
      )}
      {hint && <span>{hint}</span>}
    </div>
  )
}

export const FaultNotes = ({ faults }: { faults: ShownFault[] }) => (
  <>
    {faults.map((fault) => (
      <FaultNote key={JSON.stringify(fault)} fault={fault} />
    ))}
  </>
)

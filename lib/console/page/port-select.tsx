import type { PortName } from '../protocol.js'
import { portNamed, portText } from './format.js'
import { useJob } from './job.js'

interface Props {
  label: string
  /** With none, the label stands in the field. */
  value?: PortName
  /** A stage whose ports are not offered. */
  except?: string
  onChange(port: PortName): void
}

export function PortSelect({ label, value, except, onChange }: Props) {
  const { nodes } = useJob().view.drawing
  const ports = nodes
    .filter(({ id }) => id !== except)
    .flatMap(({ id, ports }) => ports.map((port) => portText({ stage: id, port })))
  return (
    <select
      aria-label={label}
      value={value ? portText(value) : ''}
      onChange={({ target }) => onChange(portNamed(target.value))}
      onKeyDown={(event) => {
        // An arrow would otherwise take the first port unseen.
        if (value || !event.key.startsWith('Arrow')) return
        event.preventDefault()
        event.currentTarget.showPicker()
      }}
    >
      {!value && <option value="">{label}…</option>}
      {ports.map((port) => (
        <option key={port}>{port}</option>
      ))}
    </select>
  )
}

import type { PortName } from '../protocol.js'
import { portNamed, portText } from './format.js'
import { useJob } from './job.js'

interface Props {
  label: string
  /** With none, the label stands in the field. */
  value?: PortName
  onChange(port: PortName): void
}

export function PortSelect({ label, value, onChange }: Props) {
  const { nodes } = useJob().view.drawing
  const ports = nodes.flatMap(({ id, ports }) => ports.map((port) => portText({ stage: id, port })))
  return (
    <select
      aria-label={label}
      value={value ? portText(value) : ''}
      onChange={({ target }) => onChange(portNamed(target.value))}
    >
      {!value && <option value="">{label}…</option>}
      {ports.map((port) => (
        <option key={port}>{port}</option>
      ))}
    </select>
  )
}

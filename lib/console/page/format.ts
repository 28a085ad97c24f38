import type { PortName } from '../protocol.js'

const whole = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 })
const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 })

export const count = (value: number): string => whole.format(value)
export const short = (value: number): string => compact.format(value)
export const percent = (share: number): string => `${Math.round(100 * share)}%`
export const plural = (value: number, noun: string): string => `${count(value)} ${noun}${value === 1 ? '' : 's'}`

export function duration(seconds: number): string {
  if (seconds < 60) return `${Number(seconds.toPrecision(2))} s`
  const minutes = Math.floor(seconds / 60)
  return minutes < 60
    ? `${minutes} min ${Math.floor(seconds % 60)} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`
}

/** No stage has a dot in its id. */
export const portText = ({ stage, port }: PortName): string => `${stage}.${port}`

export function portNamed(text: string): PortName {
  const [stage, ...port] = text.split('.')
  return { stage, port: port.join('.') }
}

/** Ports of one tone have one colour everywhere. */
export const toneOf = (port: string): string => (port === 'error' || port === 'reject' ? port : 'rows')

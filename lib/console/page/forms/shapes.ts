import type { Form, Options } from '../../protocol.js'

export type Shape = 'scalar' | 'list' | 'mapping'

export const isMapping = (value: unknown): value is Options =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** The plain forms among which a form lets one choose. An empty one stands for a function, which no file can hold. */
export function choicesOf(form: Form): Form[] {
  const listed = form.anyOf ?? form.oneOf
  return listed ? listed.flatMap(choicesOf).filter((each) => each.type ?? each.enum ?? each.const) : [form]
}

export const shapeOfForm = ({ type }: Form): Shape =>
  type === 'array' ? 'list' : type === 'object' ? 'mapping' : 'scalar'

export function shapeOf(value: unknown, form: Form): Shape {
  if (value !== undefined) return Array.isArray(value) ? 'list' : isMapping(value) ? 'mapping' : 'scalar'
  const shapes = choicesOf(form).map(shapeOfForm)
  return shapes.includes('scalar') ? 'scalar' : (shapes[0] ?? 'scalar')
}

export const blankOf = (form: Form): unknown => ({ scalar: '', list: [], mapping: {} })[shapeOf(undefined, form)]

/** Every value that a scalar may have, if they can be listed. */
export function valuesOf(choices: Form[]): unknown[] | undefined {
  const lists = choices.map(
    (form) => form.enum ?? ('const' in form ? [form.const] : form.type === 'boolean' && [true, false]),
  )
  return lists.length > 0 && lists.every(Boolean) ? (lists.flat() as unknown[]) : undefined
}

/** A text becomes a number or a boolean only where its form takes one, and it loses nothing by that. */
export function scalarOf(text: string, choices: Form[]): unknown {
  const types = choices.flatMap(({ type }) => type ?? ['number', 'boolean'])
  const takesText = choices.some(({ type }) => type === 'string')
  const isNumber = takesText || choices.some(({ type }) => !type) ? String(Number(text)) === text : text.trim() !== ''
  if (isNumber && Number.isFinite(Number(text)) && types.some((type) => type === 'number' || type === 'integer'))
    return Number(text)
  return types.includes('boolean') && !takesText && /^(true|false)$/.test(text) ? text === 'true' : text
}

/** The same value in another shape, as far as it fits. */
export function reshaped(value: unknown, form: Form): unknown {
  const first = (Array.isArray(value) ? value[0] : isMapping(value) ? Object.values(value)[0] : value) ?? ''
  if (form.type === 'array') return first === '' ? [] : [first]
  if (form.type !== 'object') return typeof first === 'object' ? '' : first
  if (first === '') return {}
  const [key = form.properties ? undefined : String(first)] = form.required ?? []
  return key === undefined ? {} : { [key]: first }
}

/** With no value, the entry goes. */
export function withEntry(mapping: Options, name: string, value: unknown): Options {
  return Object.fromEntries(Object.entries({ ...mapping, [name]: value }).filter(([, each]) => each !== undefined))
}

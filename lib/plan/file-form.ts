import { isPlain } from '../data/texts.js'

/** Under these verbs of a stage, a list is the rows themselves. */
const isRows = (key: string, item: unknown) => (key === 'from' || key === 'lookup') && Array.isArray(item)

/**
 * A copy of a flow's or a job's options as plain data. Functions, streams and rows have no file form, and stand there
 * as `null`. `formOf` may give a value a form of its own.
 */
export function plainOptions(options: unknown, formOf?: (value: unknown) => unknown): unknown {
  function copy(value: unknown, mayBeStage: boolean): unknown {
    const own = formOf?.(value)
    if (own !== undefined) return own
    if (typeof value === 'bigint') return String(value)
    if (Array.isArray(value)) return value.map((item) => copy(item, true))
    if (!isPlain(value)) return value === Object(value) && !(value instanceof Date) ? null : value
    const entries = Object.entries(value).map(([key, item]) => [
      key,
      mayBeStage && isRows(key, item) ? null : copy(item, key === 'input'),
    ])
    return Object.fromEntries(entries)
  }
  return copy(options, true)
}

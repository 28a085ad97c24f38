const LONGEST_SLUG = 32

/** The id of the sink that a flow's `errors` location becomes. */
export const ERRORS_STAGE = 'errors'

function describeArgument(verb: string, main: unknown): string {
  if (typeof main === 'function') return main.name
  if (['from', 'to', 'lookup', 'scd', 'rules'].includes(verb)) {
    if (main === '-') return verb === 'to' ? 'stdout' : 'stdin'
    // Only the last part of a location, so that no password or token reaches a metric label.
    return typeof main === 'string' ? main.replace(/^.*@|[?#].*$/g, '').replace(/^.*[/\\]/, '') : ''
  }
  if (Array.isArray(main)) return main.map((item) => describeArgument(verb, item?.where ?? item)).join(' ')
  return typeof main === 'object' && main !== null ? Object.keys(main).join(' ') : String(main ?? '')
}

/** Ids are metric labels, so one comes from the stage's own words, and inserting a stage renames no other. */
export function defaultId(verb: string, options: Record<string, unknown>, isTaken: (id: string) => boolean): string {
  // Several stages may share one database or cluster, and differ only in this.
  const main = options.table ?? options.topic ?? options[verb]
  const words = describeArgument(verb, main).match(/[\p{L}\p{N}_]+/gu) ?? []
  let base = verb
  for (const word of words) {
    if (base.length > verb.length && base.length + word.length > verb.length + LONGEST_SLUG) break
    base += `-${word.slice(0, LONGEST_SLUG).toLowerCase()}`
  }
  let id = base
  for (let copy = 2; isTaken(id); copy++) id = `${base}-${copy}`
  return id
}

import { namesMatching, suggestName } from '../data/names.js'

/** Advice for a name that no column has. It may be a piece of SQL, written where one name is taken. */
export function hintForColumn(name: string, names: readonly string[]): string {
  const isColumn = (text: string) => namesMatching(text, names).length > 0
  const listed = name.split(/\s*,\s*/)
  if (listed.length > 1 && listed.some(isColumn)) return `Write several columns as a list: [${listed.join(', ')}].`
  const [, old, renamed] = /^(.+) AS (.+)$/i.exec(name) ?? []
  if (old) return `Name it in a stage of its own: ${isColumn(old) ? 'rename' : 'derive'}, with ${renamed}: ${old}.`
  if (name === '*') return 'To keep every column and add one, use derive. To keep all but some, use drop.'
  return suggestName(name, names, 'columns')
}

export interface Suggestion {
  label: string
  /** What it puts in the text. */
  text: string
  detail: string
}

export interface Vocabulary {
  columns: string[]
  params: string[]
  functions: { name: string; signature: string }[]
}

const MOST_SUGGESTIONS = 8
const keyword =
  /^(and|or|not|in|is|like|ilike|regexp|between|case|when|then|else|end|null|true|false|as|from|where|div|distinct|escape|interval)$/i

const quoted = (name: string) =>
  /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) && !keyword.test(name) ? name : `"${name.replaceAll('"', '""')}"`

/** What could finish the word that ends `before`, and where that word starts. */
export function complete(before: string, { columns, params, functions }: Vocabulary, isAsked: boolean) {
  const isInText = before.split("'").length % 2 === 0
  const isInName = before.split('"').length % 2 === 0
  const start = isInName ? before.lastIndexOf('"') : before.search(/:?[\p{L}\p{N}_]*$/u)
  const word = before.slice(start).replace('"', '').toLowerCase()
  if (isInText || /^\d/.test(word) || (!isAsked && (before.length === start || keyword.test(word))))
    return { start, suggestions: [] }

  const all: Suggestion[] = [
    ...[...new Set(columns)].map((name) => ({ label: name, text: quoted(name), detail: 'column' })),
    ...params.map((name) => ({ label: `:${name}`, text: `:${name}`, detail: 'parameter' })),
    ...functions.map(({ name, signature }) => ({
      label: name,
      text: signature.includes('(') ? `${name}(` : name,
      detail: signature,
    })),
  ]
  // Enter must still end a text whose last word is whole.
  if (!isAsked && all.some(({ text }) => text.toLowerCase() === word)) return { start, suggestions: [] }
  const starting = all.filter(({ label }) => label.toLowerCase().startsWith(word))
  const holding = all.filter(
    ({ label, detail }) => detail === 'column' && word.length > 1 && label.toLowerCase().includes(word),
  )
  return { start, suggestions: [...new Set([...starting, ...holding])].slice(0, MOST_SUGGESTIONS) }
}

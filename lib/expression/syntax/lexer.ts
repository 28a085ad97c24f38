import { MAX_LENGTH } from '../limits.js'
import { ExpressionError, type Place } from '../scope.js'

export interface Token {
  kind: 'word' | 'name' | 'text' | 'number' | 'parameter' | 'symbol' | 'end'
  /** Its content, without quotes. */
  value: string
  /** What the grammar knows it by: a word in capitals, or a symbol. Empty for the other kinds. */
  key: string
  place: Place
}

const gap = /\s+|--[^\r\n]*|\/\*[\s\S]*?\*\//y

/** Letters of any script. Ranges stand in for `\p{L}`, which takes a millisecond to compile on every thread. */
const letter = 'A-Za-z_ªµºÀ-ÖØ-öø-\\u1fff\\u2070-\\u218f\\u2c00-\\u2fff\\u3005-\\ufefe\\uff10-\\uffdc'
const word = `[${letter}][${letter}\\d]*`

const unquote = (doubled: RegExp) => (source: string) => source.slice(1, -1).replace(doubled, (pair) => pair[0])

const rules: [kind: Token['kind'], pattern: RegExp, content?: (source: string) => string][] = [
  ['number', /(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?/iy],
  ['word', new RegExp(word, 'y')],
  // Between plain quotes a curly one is an apostrophe, as in 'O’Brien'.
  ['text', /'[^']*(?:''[^']*)*'/y, unquote(/''/g)],
  ['text', /['‘’′][^'‘’′]*(?:['‘’′]{2}[^'‘’′]*)*['‘’′]/y, unquote(/['‘’′]{2}/g)],
  ['name', /"[^"]*(?:""[^"]*)*"/y, unquote(/""/g)],
  ['name', /\[[^\]]*(?:\]\][^\]]*)*\]/y, unquote(/\]\]/g)],
  ['name', /“[^”]*”|`[^`]*`/y, (source) => source.slice(1, -1)],
  ['parameter', new RegExp(`:${word}(?:\\.${word})*`, 'y'), (source) => source.slice(1)],
  ['symbol', /<>|!=(?!=)|<=|>=|::|\|\||!?~\*?|=(?![=<>])|\/(?!\*)|[-+*%^<>(),.]/y],
]

const slips: [pattern: RegExp, hint: string, message?: string][] = [
  [/['‘’′]/y, "Close it with ', and write '' for a quote inside it.", 'this text is never closed'],
  [/["[“`]/y, 'Close it, as in "Order Date" or [Order Date].', 'this name is never closed'],
  [/\/\*/y, 'Close it with */.', 'this comment is never closed'],
  [/!==|≠/y, 'Write <> or != for "is not equal to".'],
  [/=>|≥/y, 'Write >= for "is at least".'],
  [/=<|≤/y, 'Write <= for "is at most".'],
  [/==+/y, 'Write = to compare.'],
  [/&&?/y, 'Write AND.'],
  [/\|/y, 'Write OR, or || to join texts.'],
  [/!/y, 'Write NOT.'],
  [/\$\{[^}]*\}|[$@:]\w*/y, 'Write a parameter as :name. It is bound as a value, so it needs no quotes.'],
  [/\?/y, 'Write a choice as IIF(condition, a, b), and a parameter as :name.'],
  [/;/y, 'An expression needs no semicolon.'],
  [/[−–—]/y, 'Write - for minus.'],
  [/[\s\S]/uy, 'Put text in single quotes, and a column with such a name in double quotes.'],
]

function matchAt(pattern: RegExp, text: string, start: number): string {
  pattern.lastIndex = start
  return pattern.exec(text)?.[0] ?? ''
}

function tokenAt(text: string, start: number): Token {
  for (const [kind, pattern, content] of rules) {
    const source = matchAt(pattern, text, start)
    if (source === '') continue
    const key = kind === 'word' || kind === 'symbol' ? source.toUpperCase() : ''
    return { kind, value: content?.(source) ?? source, key, place: { start, end: start + source.length } }
  }
  const [pattern, hint, message] = slips.find(([pattern]) => matchAt(pattern, text, start)) as (typeof slips)[number]
  const source = matchAt(pattern, text, start)
  throw new ExpressionError(message ?? `unexpected ${source}`, { start, end: start + source.length }, hint)
}

/** Splits an expression into tokens, the last of which is of kind `end`. */
export function tokenize(text: string): Token[] {
  if (text.length > MAX_LENGTH) {
    const hint = 'Keep a long list of values in a file, and use a lookup.'
    throw new ExpressionError(`the expression is longer than ${MAX_LENGTH} characters`, { start: 0, end: 1 }, hint)
  }
  const tokens: Token[] = []
  for (let at = 0; at < text.length; ) {
    const skipped = matchAt(gap, text, at).length
    if (skipped > 0) at += skipped
    else at = tokens[tokens.push(tokenAt(text, at)) - 1].place.end
  }
  tokens.push({ kind: 'end', value: '', key: '', place: { start: text.length, end: text.length } })
  return tokens
}

// Finds the statements and the `:name`s in a user's SQL. Strings, quoted names and comments are passed over.

import type { Dialect } from './table.js'

/** A statement's text, with a parameter between each two parts. */
export interface SqlStatement {
  parts: string[]
  names: string[]
}

const name = String.raw`[\p{L}_][\p{L}\p{N}_]*`
const common = [
  String.raw`--.*|/\*|'[^']*'|"[^"]*"|::`,
  // An array slice, as in `list[1:n]`, has none.
  String.raw`(?<![\p{L}\p{N}_]):${name}(?:\.${name})*`,
  String.raw`[\p{L}\p{N}_$]+|\s+|[^]`,
]

const tokenPatterns: Record<Dialect, RegExp> = {
  sqlite: new RegExp(['`[^`]*`', String.raw`\[[^\]]*\]`, ...common].join('|'), 'uy'),
  postgres: new RegExp(
    [String.raw`[eE]'(?:[^'\\]|\\[^]|'')*'`, String.raw`(\$(?:${name})?\$)[^]*?\1`, ...common].join('|'),
    'uy',
  ),
}

/** Only PostgreSQL's comments nest. */
function endOfComment(sql: string, start: number, dialect: Dialect): number {
  const marks = dialect === 'postgres' ? /\/\*|\*\//g : /\*\//g
  marks.lastIndex = start + 2
  for (let depth = 1; depth > 0; ) {
    const mark = marks.exec(sql)
    if (!mark) return sql.length
    depth += mark[0] === '/*' ? 1 : -1
  }
  return marks.lastIndex
}

function* tokensOf(sql: string, dialect: Dialect): Generator<string> {
  const pattern = tokenPatterns[dialect]
  for (let at = 0; at < sql.length; ) {
    pattern.lastIndex = at
    const [found] = pattern.exec(sql) as RegExpExecArray
    const token = found === '/*' ? sql.slice(at, endOfComment(sql, at, dialect)) : found
    at += token.length
    yield token
  }
}

/** The body of a trigger or a function has semicolons of its own, up to an END that follows one. */
function isInBody(words: readonly string[]): boolean {
  const text = words.join(' ')
  return /^CREATE ((TEMP\w* )?TRIGGER .*\bBEGIN |.* BEGIN ATOMIC )/s.test(text) && !/(;|ATOMIC) END$/.test(text)
}

export function statementsIn(sql: string, dialect: Dialect): SqlStatement[] {
  const statements: SqlStatement[] = []
  let [parts, names, words]: string[][] = [[''], [], []]
  let depth = 0
  function end(): void {
    if (words.length > 0) statements.push({ parts, names })
    ;[parts, names, words] = [[''], [], []]
  }
  for (const token of tokensOf(sql, dialect)) {
    if (token === ';' && depth <= 0 && !isInBody(words)) {
      end()
      continue
    }
    if (token === '(' || token === ')') depth += token === '(' ? 1 : -1
    if (!/^(\s|--|\/\*)/.test(token)) words.push(/^[\w;]+$/.test(token) ? token.toUpperCase() : '_')
    if (/^:[^:]/.test(token)) {
      names.push(token.slice(1))
      parts.push('')
    } else parts[parts.length - 1] += token
  }
  end()
  return statements
}

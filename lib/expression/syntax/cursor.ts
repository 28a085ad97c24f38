import { quoted } from '../../data/problem.js'
import { ExpressionError, type Place } from '../scope.js'
import { type Token, tokenize } from './lexer.js'

/** The parser's position among an expression's tokens. */
export class Cursor {
  /** How many expressions are open around this position. */
  depth = 0

  private readonly tokens: Token[]
  private index = 0

  constructor(readonly text: string) {
    this.tokens = tokenize(text)
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.index + ahead, this.tokens.length - 1)]
  }

  take(): Token {
    const token = this.peek()
    this.index++
    return token
  }

  /** Takes these keywords or symbols if they all come next. */
  accept(...keys: string[]): boolean {
    const found = keys.every((key, ahead) => this.peek(ahead).key === key)
    if (found) this.index += keys.length
    return found
  }

  /** Takes whichever of these comes next, if any does. */
  acceptOneOf<const Key extends string>(...keys: Key[]): Key | undefined {
    return keys.find((key) => this.accept(key))
  }

  expect(key: string, hint?: string): void {
    if (!this.accept(key)) throw this.expected(key, hint)
  }

  expected(what: string, hint?: string): ExpressionError {
    const { kind, place } = this.peek()
    const found = kind === 'end' ? 'the expression ends' : `found ${quoted(this.text.slice(place.start, place.end))}`
    return new ExpressionError(`expected ${what}, but ${found}`, place, hint)
  }

  /** From the start of `first` to the end of the last token taken. */
  since(first: { place: Place }): Place {
    return { start: first.place.start, end: this.peek(-1).place.end }
  }
}

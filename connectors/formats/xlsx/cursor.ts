import { viewOf } from '../../../lib/data/byte-writer.js'

const [LESS_THAN, QUOTE, ZERO] = [0x3c, 0x22, 0x30]

export const markup = (text: string): Uint8Array => new TextEncoder().encode(text)

/**
 * Steps through XML as spreadsheets usually write it, which takes a tenth of the time that the parser does. Only `skip`
 * passes a `<`, so it stays within bytes that close with an end tag.
 */
export class Cursor {
  readonly view: DataView
  at = 0

  constructor(readonly xml: Buffer) {
    this.view = viewOf(xml)
  }

  /** Passes `expected` if it comes next. */
  skip(expected: Uint8Array): boolean {
    const { xml, at } = this
    for (let i = 0; i < expected.length; i++) if (xml[at + i] !== expected[i]) return false
    this.at = at + expected.length
    return true
  }

  /** Passes up to nine digits, and gives their value, or -1 if there are none. */
  whole(): number {
    const { xml, at: start } = this
    let at = start
    let value = 0
    for (; at < start + 9 && (xml[at] - ZERO) >>> 0 < 10; at++) value = 10 * value + xml[at] - ZERO
    this.at = at
    return at === start ? -1 : value
  }

  /** Passes the letters of an address, and gives its column, or -1 if there are none. */
  column(): number {
    const { xml } = this
    let column = 0
    for (; (xml[this.at] - 0x41) >>> 0 < 26; this.at++) column = 26 * column + xml[this.at] - 0x40
    return column - 1
  }

  /** Passes the attributes of a tag, and stops at its `>` or `/>`. */
  skipAttributes(): void {
    const { xml } = this
    let { at } = this
    for (let isQuoted = false; xml[at] !== LESS_THAN; at++) {
      if (xml[at] === QUOTE) isQuoted = !isQuoted
      else if (!isQuoted && (xml[at] === 0x3e || xml[at] === 0x2f || xml[at] === 0x27)) break
    }
    this.at = at
  }

  /** Passes text, up to the next tag. */
  skipText(): void {
    const { xml } = this
    let { at } = this
    while (xml[at] !== LESS_THAN) at++
    this.at = at
  }
}

import { Fault } from '../../lib/component/errors.js'
import { parseJson } from '../../lib/data/json.js'
import {
  BACKSLASH,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COMMA,
  CR,
  LF,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
} from '../../lib/data/json-scan.js'

const SPACE = 0x20
const COLON = 0x3a
const LARGEST_ENVELOPE = 16 << 20

const notJson = () =>
  new Fault('the reply is not whole JSON', { hint: 'Check that the URL is that of a query, and that auth is right.' })

/**
 * Takes a JSON reply piece by piece, and gives the items of one list in it as lines, so that a reply of any size needs
 * little memory. The items are left for the format to check. All else is the envelope, which is kept.
 */
export class ListSplitter {
  count = 0
  place: 'before' | 'inside' | 'after' = 'before'

  private envelope = Buffer.allocUnsafe(1024)
  private kept = 0
  /** For each bracket that is open in the envelope, the key whose value is being read. A list has none. */
  private readonly keys: (string | undefined)[] = []
  private stringStart = 0
  private inString = false
  private escaped = false
  /** The brackets that are open in the current item. */
  private depth = 0
  private inItem = false

  /** An empty `path` means that the reply itself is the list. */
  constructor(private readonly path: string) {}

  /** Gives the part of `piece` that is in the list, which it rewrites in place. */
  linesIn(piece: Uint8Array): Uint8Array {
    const start = this.place === 'inside' ? 0 : this.keep(piece, 0)
    if (this.place !== 'inside') return piece.subarray(0, 0)
    const close = this.split(piece, start)
    if (close === piece.length) return piece.subarray(start)
    this.place = 'after'
    this.keep(piece, close)
    piece[close] = LF
    return piece.subarray(start, this.inItem ? close + 1 : close)
  }

  /** The whole reply with an empty list, once it has ended. */
  end(): unknown {
    try {
      return parseJson(this.envelope.toString('utf8', 0, this.kept).trim())
    } catch {
      throw notJson()
    }
  }

  /** Adds to the envelope, and gives the place just after the list's bracket if it comes to that. */
  private keep(piece: Uint8Array, from: number): number {
    const needed = this.kept + piece.length - from
    if (this.kept > LARGEST_ENVELOPE) {
      throw new Fault('the reply has more than 16 MiB outside its rows', { hint: 'Check the path under rows.' })
    }
    if (needed > this.envelope.length) this.envelope = Buffer.concat([this.envelope], 2 * needed)
    for (let at = from; at < piece.length; at++) {
      this.envelope[this.kept++] = piece[at]
      if (this.place === 'before' && this.opensList(piece[at])) {
        this.place = 'inside'
        return at + 1
      }
    }
    return piece.length
  }

  private opensList(byte: number): boolean {
    const { keys } = this
    if (this.escaped) this.escaped = false
    else if (this.inString) {
      this.escaped = byte === BACKSLASH
      this.inString = byte !== QUOTE
    } else if (byte === QUOTE) {
      this.inString = true
      this.stringStart = this.kept - 1
    } else if (byte === COLON && keys.length > 0) keys[keys.length - 1] = this.keyBeforeColon()
    else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) keys.pop()
    else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      const isNear = keys.length <= this.path.length && !keys.includes(undefined)
      if (byte === OPEN_BRACKET && isNear && keys.join('.') === this.path) return true
      keys.push(undefined)
    }
    return false
  }

  private keyBeforeColon(): string {
    try {
      return JSON.parse(this.envelope.toString('utf8', this.stringStart, this.kept - 1))
    } catch {
      throw notJson()
    }
  }

  /** Puts each item on a line of its own, and gives the place of the list's closing bracket, or the piece's end. */
  private split(piece: Uint8Array, from: number): number {
    let { depth, inString, escaped, inItem, count } = this
    let at = from
    for (; at < piece.length; at++) {
      const byte = piece[at]
      if (escaped) escaped = false
      else if (inString) {
        escaped = byte === BACKSLASH
        inString = byte !== QUOTE
      } else if (byte <= SPACE) {
        if (byte === LF || byte === CR) piece[at] = SPACE
      } else if (depth === 0 && byte === COMMA) {
        piece[at] = LF
        inItem = false
      } else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) {
        if (depth === 0) break
        depth--
      } else {
        if (!inItem) count++
        inItem = true
        if (byte === QUOTE) inString = true
        else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) depth++
      }
    }
    Object.assign(this, { depth, inString, escaped, inItem, count })
    return at
  }
}

// Most replacements are of one class of characters, as with `\s+`, `[^0-9]` or `\D`, and need no engine to find them.

import type { ByteWriter } from '../../data/byte-writer.js'
import type { Cell } from '../../data/cell.js'
import { append, appendAll, codeAt, widthOf } from './utf8.js'

const oneClass = /^(\[(?:\\.|[^\]\\])+\]|\\[dDsSwW]|\\[pP]\{[\w=]+\}|\\x\w\w|[\w ,;:@#%&=<>'"/-])(\+?)$/su

const [UNKNOWN, OUTSIDE, INSIDE] = [0, 1, 2]

export class ClassRuns {
  /** Whether each character that has been met is in the class. */
  private readonly standings = new Uint8Array(0x10000)

  private constructor(
    private readonly member: RegExp,
    private readonly takesRuns: boolean,
    private readonly isGlobal: boolean,
  ) {}

  /** Gives nothing for a pattern of any other kind. */
  static of({ source, flags, global }: RegExp): ClassRuns | undefined {
    const [, member, plus] = oneClass.exec(source) ?? []
    return member ? new ClassRuns(new RegExp(member, flags.replace('g', '')), plus === '+', global) : undefined
  }

  replace(out: ByteWriter, text: Cell, replacement: Cell): true | undefined {
    const { bytes, end } = text
    let start = text.start
    do {
      const at = this.pass(bytes, start, end, OUTSIDE)
      if (at === end) break
      if (!append(out, text, start, at) || !appendAll(out, replacement)) return undefined
      start = this.takesRuns ? this.pass(bytes, at, end, INSIDE) : at + widthOf(bytes[at])
    } while (this.isGlobal)
    return append(out, text, start, end)
  }

  /** Where the characters of one standing end. */
  private pass(bytes: Uint8Array, start: number, end: number, standing: number): number {
    const { standings } = this
    let at = start
    while (at < end) {
      const lead = bytes[at]
      if (lead < 0x80 && standings[lead] === standing) at++
      else if (this.standingAt(bytes, at) === standing) at += widthOf(lead)
      else break
    }
    return at
  }

  private standingAt(bytes: Uint8Array, at: number): number {
    const code = bytes[at] < 0x80 ? bytes[at] : codeAt(bytes, at, widthOf(bytes[at]))
    const isListed = code < this.standings.length
    if (isListed && this.standings[code] !== UNKNOWN) return this.standings[code]
    const standing = this.member.test(String.fromCodePoint(code)) ? INSIDE : OUTSIDE
    if (isListed) this.standings[code] = standing
    return standing
  }
}

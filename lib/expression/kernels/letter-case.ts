import type { ByteWriter } from '../../data/byte-writer.js'
import type { Cell } from '../../data/cell.js'
import { lower, upper } from '../functions/characters.js'
import { codeAt, widthOf } from './utf8.js'

/** No character from here on has a letter case. */
const FIRST_CASELESS = 0x20000

/** Changes the letter case of UTF-8 as `change` does that of a string. `first` is the A whose alphabet it changes. */
function caseChanger(change: (text: string) => string, first: number) {
  /** For each character that has been met, the bytes of its changed form as a word. */
  let changed: Int32Array | undefined

  function learn(table: Int32Array, code: number): number {
    const bytes = Buffer.alloc(4)
    bytes.write(change(String.fromCodePoint(code)))
    table[code] = bytes.readInt32LE()
    return table[code]
  }

  // Adding these to four ASCII bytes sets the top bit of each that is at least A, and of each that is past Z.
  const [fromFirst, pastLast] = [0x80 - first, 0x80 - first - 26].map((step) => Math.imul(step, 0x01010101))

  return (out: ByteWriter, { bytes, view, start, end }: Cell): true | undefined => {
    changed ??= new Int32Array(FIRST_CASELESS)
    // A character of two bytes may become one of three.
    out.reserve(2 * (end - start))
    const { view: target } = out
    let to = out.length | 0
    for (let at = start; at < end; ) {
      const word = at + 4 <= bytes.length ? view.getInt32(at, true) : bytes[at] | 0x8000
      const high = word & 0x80808080
      if ((word & 0x80) === 0) {
        const plain = word & 0x7f7f7f7f
        target.setInt32(to, word ^ (((plain + fromFirst) & ~(plain + pastLast) & 0x80808080) >>> 2), true)
        const count = Math.min((end - at) | 0, (32 - Math.clz32(~high & (high - 1))) >> 3)
        at = (at + count) | 0
        to = (to + count) | 0
      } else {
        const width = widthOf(word & 0xff)
        const code = codeAt(bytes, at, width)
        if (code >= FIRST_CASELESS) return undefined
        const form = changed[code] || learn(changed, code)
        target.setInt32(to, form, true)
        at = (at + width) | 0
        to = (to + 4 - (Math.clz32(form) >> 3)) | 0
      }
    }
    out.length = to
    return true
  }
}

export const appendUpper = caseChanger(upper, 0x61)

export const appendLower = caseChanger(lower, 0x41)

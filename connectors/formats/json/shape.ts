// Most inputs repeat one sequence of keys. Code that is unrolled for it compares with constants, and gives each field
// branches of its own for the processor to learn. It accepts nothing that `MemberIndex` would not, and leaves it the rest.

import { viewOf } from '../../../lib/data/byte-writer.js'
import { marksCode, skipString, skipValue } from '../../../lib/data/json-scan.js'

/**
 * Lists the members of the object at `at` in `members` from `length`, and gives its end, or -1 if it has another shape.
 * It may look past `end`. With `nests` false it takes no nested value, and so passes over no space but that of its leads.
 */
export type Shape = (
  bytes: Uint8Array,
  view: DataView,
  at: number,
  end: number,
  nests: boolean,
  members: Int32Array,
  length: number,
) => number

const MOST_SHAPES = 32
const MOST_MEMBERS = 100
const LONGEST_LEAD = 100

const shapes = new Map<string, Shape>()

/** Moves `at` past the value whose first byte is `byte`. Strings and plain numbers are passed over in place. */
const valueCode = `
  if (byte === 0x22) {
    for (at = (at + 1) | 0; ; ) {
      word = view.getInt32(at, true)
      if ((marks = ${marksCode.specials} | (word & 0x80808080)) !== 0) break
      if ((at = (at + 4) | 0) > last) return -1
    }
    at = (at + ${marksCode.first}) | 0
    if (bytes[at] === 0x22) at = (at + 1) | 0
    else if ((at = skipString(bytes, view, at, end)) < 0) return -1
  } else if ((byte - 0x30) >>> 0 <= 9) {
    if (byte === 0x30) byte = bytes[(at = (at + 1) | 0)]
    else do byte = bytes[(at = (at + 1) | 0)]; while ((byte - 0x30) >>> 0 <= 9 && at < last)
    if (byte === 0x2e && (bytes[(at + 1) | 0] - 0x30) >>> 0 <= 9) {
      do byte = bytes[(at = (at + 1) | 0)]; while ((byte - 0x30) >>> 0 <= 9 && at < last)
    }
    if ((byte | 0x20) === 0x65 && (at = skipValue(bytes, view, start, end, 1)) < 0) return -1
  } else if (view.getInt32(at, true) === ${Buffer.from('null').readInt32LE()}) at = (at + 4) | 0
  else if (((byte | 0x20) === 0x7b && !nests) || (at = skipValue(bytes, view, at, end, 1)) < 0) return -1`

/** `leads` are the bytes before each value, and then those after the last. They reach the code only as data. */
function generate(leads: Uint8Array[]): Shape {
  const constants: number[] = []
  const leadCode = (lead: Uint8Array) => {
    const [size, read] = lead.length >= 8 ? [8, 'getFloat64'] : lead.length >= 4 ? [4, 'getInt32'] : [1, 'getUint8']
    const differences = Array.from({ length: Math.ceil(lead.length / size) }, (_, word) => {
      const offset = Math.min(word * size, lead.length - size)
      const constant = constants.push(viewOf(lead)[read as 'getInt32'](offset, true)) - 1
      return `view.${read}((at + ${offset}) | 0, true) !== c${constant}`
    })
    return `if (((at + ${lead.length}) | 0) > last || ${differences.join(' || ')}) return -1
      at = (at + ${lead.length}) | 0`
  }
  const memberCode = (lead: Uint8Array, member: number) => `${leadCode(lead)}
    byte = bytes[(start = at)]
    ${valueCode}
    members[(length + ${3 * member}) | 0] = ${member + 1}
    members[(length + ${3 * member + 1}) | 0] = (start - 1) | 0
    members[(length + ${3 * member + 2}) | 0] = at`
  const body = [...leads.slice(0, -1).map(memberCode), leadCode(leads[leads.length - 1])].join('\n')
  // The number keeps V8 from sharing what it learns between shapes with the same source.
  const source = `// ${shapes.size}
    const { skipString, skipValue } = helpers
    const [${constants.map((_, constant) => `c${constant}`)}] = constants
    return function indexShape(bytes, view, at, end, nests, members, length) {
      const last = (bytes.length - 8) | 0
      let start = 0, byte = 0, word = 0, marks = 0
      ${body}
      return at <= end ? at : -1
    }`
  return new Function('constants', 'helpers', source)(constants, { skipString, skipValue })
}

/** The code for objects with these leads, whose keys are all different and are numbered from 1. */
export function shapeOf(leads: Buffer[]): Shape | undefined {
  if (leads.length > MOST_MEMBERS || leads.some((lead) => lead.length > LONGEST_LEAD)) return undefined
  const key = leads.map((lead) => lead.toString('latin1')).join('\0')
  if (!shapes.has(key) && shapes.size < MOST_SHAPES) shapes.set(key, generate(leads))
  return shapes.get(key)
}

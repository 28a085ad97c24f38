// Most objects repeat one sequence of keys. Code that is unrolled for it compares with constants, and gives each field
// branches of its own for the processor to learn. It accepts nothing that `skipValue` would not.

import { viewOf } from './byte-writer.js'
import { bufferOf } from './convert.js'
import { type Member, membersAt } from './json-members.js'
import { LF, marksCode, OPEN_BRACE, OPEN_BRACKET, QUOTE, skipString, skipValue, stringAt } from './json-scan.js'

/** A member is listed as its key's number, the position before its value, and the position after it. */
export const MEMBER = 3
/** The most that an object with a shape has. */
export const MOST_MEMBERS = 100

export interface Shape {
  /** All different, and numbered from 1. */
  keys: readonly string[]
  /** By a member's place: the shape of the object that it holds, and where that is listed among the inner members. */
  inner: readonly ({ shape: Shape; offset: number } | undefined)[]
  /** The room that the inner members take, at all levels. */
  innerLength: number
  /**
   * Checks the object at `at`, which lies inside `depth` others. Gives its end, or -1 if it has another shape. It may
   * look past `end`. A shape that had one line takes no line feed.
   *
   * Its members are listed in `members` from `length`, and the inner ones in `table` from `place`. An inner object's
   * list is followed by that of its own inner members. Once whole, it starts with `~start` in place of the number 1.
   */
  index(
    bytes: Uint8Array,
    view: DataView,
    at: number,
    end: number,
    depth: number,
    members: Int32Array,
    length: number,
    table: Int32Array,
    place: number,
  ): number
}

/** The room that an object's members take, with the inner ones. */
export const listLength = ({ keys, innerLength }: Shape): number => MEMBER * keys.length + innerLength

const MOST_SHAPES = 96
/** Inner objects leave the rest to records. */
const MOST_INNER_SHAPES = 64
const MOST_LEVELS = 6
const LONGEST_LEAD = 100
const LONGEST_INNER = 1 << 10

const shapes = new Map<string, Shape>()
/** Takes the members that are not kept, such as those of an array's items. */
const unwanted = new Int32Array(MEMBER * MOST_MEMBERS + LONGEST_INNER)

const wordOf = (text: string) => Buffer.from(text).readInt32LE()

// Each of these moves `at` past a value whose first byte is `byte`, or else leaves the block `usual`.

const stringCode = `
  if (byte !== 0x22) break usual
  for (at = (at + 1) | 0; ; ) {
    word = view.getInt32(at, true)
    if ((marks = ${marksCode.specials} | (word & 0x80808080)) !== 0) break
    if ((at = (at + 4) | 0) > last) return -1
  }
  at = (at + ${marksCode.first}) | 0
  if (bytes[at] === 0x22) at = (at + 1) | 0
  else if ((at = skipString(bytes, view, at, end)) < 0) return -1`

const digitsCode = 'do byte = bytes[(at = (at + 1) | 0)]; while ((byte - 0x30) >>> 0 <= 9 && at < last)'

const numberCode = `
  if (byte === 0x2d) byte = bytes[(at = (at + 1) | 0)]
  if ((byte - 0x30) >>> 0 > 9) break usual
  if (byte === 0x30) byte = bytes[(at = (at + 1) | 0)]
  else ${digitsCode}
  if (byte === 0x2e && (bytes[(at + 1) | 0] - 0x30) >>> 0 <= 9) ${digitsCode}
  if ((byte | 0x20) === 0x65) break usual`

const truthCode = `
  word = +(byte === 0x66)
  if (view.getInt32((at + word) | 0, true) !== (word === 1 ? ${wordOf('alse')} : ${wordOf('true')})) break usual
  at = (at + 4 + word) | 0`

const arrayCode = (itemCode: string) => `
  if (byte !== 0x5b) break usual
  if ((byte = bytes[(at = (at + 1) | 0)]) !== 0x5d) {
    for (;;) {
      if (at > last) return -1
      ${itemCode}
      if (at > last || (byte = bytes[at]) !== 0x2c) break
      if ((byte = bytes[(at = (at + 1) | 0)]) === 0x20) byte = bytes[(at = (at + 1) | 0)]
    }
    if (at > last || byte !== 0x5d) break usual
  }
  at = (at + 1) | 0`

/** Writes the code for objects like some samples. What it takes from them reaches the code only as data. */
class Generator {
  readonly inner: Shape['inner'][number][] = []
  innerLength = 0
  private readonly constants: unknown[] = []

  constructor(
    private readonly bytes: Uint8Array,
    private readonly level: number,
    private readonly isOneLine: boolean,
  ) {}

  /** `leads` are the bytes before each value, and then those after the last. */
  generate(leads: Uint8Array[], samples: Member[][]): Shape['index'] {
    const membersCode = samples[0].map((_, member) => {
      const starts = samples.map((members) => members[member].start)
      return `${this.leadCode(leads[member])}
        byte = bytes[(start = at)]
        value: {
          usual: { ${this.valueCode(starts, 1, member)}; break value }
          if (view.getInt32(start, true) === ${wordOf('null')}) at = (start + 4) | 0
          else if ((at = skipValue(bytes, view, start, end, depth + 1, ${this.isOneLine})) < 0) return -1
        }
        members[(length + ${MEMBER * member}) | 0] = ${member + 1}
        members[(length + ${MEMBER * member + 1}) | 0] = (start - 1) | 0
        members[(length + ${MEMBER * member + 2}) | 0] = at`
    })
    const body = [...membersCode, this.leadCode(leads[leads.length - 1])].join('\n')
    // The number keeps V8 from sharing what it learns between shapes with the same source.
    const source = `// ${shapes.size}
      const { skipString, skipValue, unwanted } = helpers
      const [${this.constants.map((_, constant) => `c${constant}`)}] = constants
      return function indexShape(bytes, view, at, end, depth, members, length, table, place) {
        const last = (bytes.length - 8) | 0
        let start = 0, byte = 0, word = 0, marks = 0
        ${body}
        return at <= end ? at : -1
      }`
    return new Function('constants', 'helpers', source)(this.constants, { skipString, skipValue, unwanted })
  }

  private constant(value: unknown): string {
    return `c${this.constants.push(value) - 1}`
  }

  private leadCode(lead: Uint8Array): string {
    const [size, read] = lead.length >= 8 ? [8, 'getFloat64'] : lead.length >= 4 ? [4, 'getInt32'] : [1, 'getUint8']
    const differences = Array.from({ length: Math.ceil(lead.length / size) }, (_, word) => {
      const offset = Math.min(word * size, lead.length - size)
      const expected = this.constant(viewOf(lead)[read as 'getInt32'](offset, true))
      return `view.${read}((at + ${offset}) | 0, true) !== ${expected}`
    })
    return `if (((at + ${lead.length}) | 0) > last || ${differences.join(' || ')}) return -1
      at = (at + ${lead.length}) | 0`
  }

  /** For values of the kind of the first sample that is not null. They lie `depth` levels inside the object. */
  private valueCode(samples: number[], depth: number, member?: number): string {
    const { bytes, level } = this
    const first = samples.map((start) => bytes[start]).find((byte) => byte !== 0x6e)
    if (first === undefined || first === QUOTE) return stringCode
    if (first <= 0x39) return numberCode
    if (first !== OPEN_BRACE && first !== OPEN_BRACKET) return truthCode
    if (level + depth >= MOST_LEVELS) return 'break usual'
    const alike = samples.filter((start) => bytes[start] === first)
    if (first === OPEN_BRACKET) {
      const items = alike.flatMap((array) => membersAt(bytes, array, 2)).map(({ start }) => start)
      return arrayCode(this.valueCode(items, depth + 1))
    }
    const shape = shapeOf(bytes, alike, level + depth)
    return shape ? this.objectCode(shape, depth, member) : 'break usual'
  }

  private objectCode(shape: Shape, depth: number, member: number | undefined): string {
    const indexCode = (lists: string) =>
      `if ((at = ${this.constant(shape.index)}(bytes, view, at, end, depth + ${depth}, ${lists})) < 0) break usual`
    const offset = this.innerLength
    if (member === undefined || offset + listLength(shape) > LONGEST_INNER) return indexCode('unwanted, 0, unwanted, 0')
    this.inner[member] = { shape, offset }
    this.innerLength += listLength(shape)
    const [own, inner] = [offset, offset + MEMBER * shape.keys.length].map((each) => `(place + ${each}) | 0`)
    return `${indexCode(`table, ${own}, table, ${inner}`)}
      table[${own}] = ~start`
  }
}

/** The shape of the valid objects that start at `starts`, unless their keys differ. They lie inside `level` others. */
export function shapeOf(bytes: Uint8Array, starts: number[], level = 0): Shape | undefined {
  const buffer = bufferOf(bytes)
  const samples = starts.map((start) => membersAt(bytes, start, MOST_MEMBERS + 1))
  if (samples.some(({ length }) => length === 0 || length > MOST_MEMBERS)) return undefined
  const ends = samples.map((members) => buffer.indexOf('}', members[members.length - 1].end) + 1)
  const leads = samples.map((members, sample) =>
    [...members, { start: ends[sample] }].map(({ start }, member) =>
      buffer.subarray(members[member - 1]?.end ?? starts[sample], start),
    ),
  )
  const isOneLine = starts.every((start, sample) => !buffer.subarray(start, ends[sample]).includes(LF))
  const [signature, ...others] = leads.map((each) => [isOneLine, ...each].join('\0'))
  if (others.some((other) => other !== signature)) return undefined
  if (shapes.has(signature) || shapes.size >= (level === 0 ? MOST_SHAPES : MOST_INNER_SHAPES))
    return shapes.get(signature)

  const keys = samples[0].map(({ keyStart, keyEnd }) => stringAt(buffer, keyStart, keyEnd))
  if (new Set(keys).size < keys.length || leads[0].some(({ length }) => length > LONGEST_LEAD)) return undefined
  const generator = new Generator(bytes, level, isOneLine)
  const index = generator.generate(leads[0], samples)
  const shape = { keys, index, inner: generator.inner, innerLength: generator.innerLength }
  shapes.set(signature, shape)
  return shape
}

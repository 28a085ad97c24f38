import { viewOf } from './byte-writer.js'
import { CLOSE_BRACE, COMMA, OPEN_BRACE, skipColon, skipSpace, skipString, skipValue } from './json-scan.js'

/** Where a value lies, and in an object its key, with the quotes. */
export interface Member {
  keyStart: number
  keyEnd: number
  start: number
  end: number
}

/** A cursor over the members of an object, or the items of an array, in JSON that is known to be valid. */
export class MemberCursor implements Member {
  keyStart = 0
  keyEnd = 0
  start = 0
  end = 0
  isObject = false

  constructor(
    private readonly bytes: Uint8Array,
    private readonly view: DataView,
  ) {}

  /** Moves to the first member of what starts at `at`. Gives false if there is none. */
  first(at: number): boolean {
    const { bytes } = this
    this.isObject = bytes[at] === OPEN_BRACE
    // A bracket differs from its brace in one bit.
    return (bytes[skipSpace(bytes, at + 1, bytes.length)] | 0x20) !== CLOSE_BRACE && this.readAfter(at)
  }

  next(): boolean {
    const at = skipSpace(this.bytes, this.end, this.bytes.length)
    return this.bytes[at] === COMMA && this.readAfter(at)
  }

  private readAfter(mark: number): true {
    const { bytes, view } = this
    let at = skipSpace(bytes, mark + 1, bytes.length)
    if (this.isObject) {
      this.keyStart = at
      this.keyEnd = skipString(bytes, view, at + 1, bytes.length)
      at = skipColon(bytes, this.keyEnd, bytes.length)
    }
    this.start = at
    this.end = skipValue(bytes, view, at, bytes.length, 0)
    return true
  }
}

/** The first members of the valid object or array that starts at `at`. */
export function membersAt(bytes: Uint8Array, at: number, most: number): Member[] {
  const cursor = new MemberCursor(bytes, viewOf(bytes))
  const members: Member[] = []
  for (let has = cursor.first(at); has && members.length < most; has = cursor.next()) {
    const { keyStart, keyEnd, start, end } = cursor
    members.push({ keyStart, keyEnd, start, end })
  }
  return members
}

// Records that may span lines. Nothing shows where the next one starts after a damaged one, so damage fails the run.

import { Fault } from '../../../lib/component/errors.js'
import type { Chunk, DecodedChunk } from '../../../lib/component/format.js'
import { bufferOf } from '../../../lib/data/convert.js'
import { CLOSE_BRACKET, COMMA, LF, OPEN_BRACE, skipSpace, TOO_DEEP } from '../../../lib/data/json-scan.js'
import type { JsonLayout } from './layout.js'
import { notARow, problemOf } from './problems.js'
import { RecordList } from './records.js'

/** Gives the line of each position, from 0. The positions must not go back. */
export function lineCounter(bytes: Uint8Array): (at: number) => number {
  const buffer = bufferOf(bytes)
  let line = 0
  let next = buffer.indexOf(LF)
  return (at) => {
    for (; next >= 0 && next < at; next = buffer.indexOf(LF, next + 1)) line++
    return line
  }
}

const afterArray = (line: number) =>
  new Fault('more follows the end of the array', {
    hint: 'A file holds one array of objects, or else one object a line.',
    line,
  })

/** A chunk starts where a record may. An array's last record waits for the last chunk, so a missing one is seen. */
export function decodeValues({ bytes, layout: { framing }, last, source }: Chunk<JsonLayout>): DecodedChunk {
  const end = bytes.length
  const list = new RecordList(bytes, end)
  const { index } = list
  const lineAt = lineCounter(bytes)

  /** From the end of an item to where the next may start, or a fault. */
  function skipSeparator(after: number): number {
    const at = skipSpace(bytes, after, end)
    if (at === end || bytes[at] !== CLOSE_BRACKET) return at < end && bytes[at] === COMMA ? at + 1 : ~at
    const stray = skipSpace(bytes, at + 1, end)
    if (stray < end) throw afterArray(lineAt(stray))
    return last ? end + 1 : ~end
  }

  function damage(fault: number, start: number): Fault {
    const line = lineAt(fault === TOO_DEEP ? start : ~fault)
    if (~fault !== end) return new Fault(problemOf(fault, bytes, start, end).message, { line })
    const message = framing === 'array' ? 'it ends before its array does' : 'it ends in the middle of a record'
    return new Fault(message, { hint: 'The input was cut short, or is still being written.', line })
  }

  let consumed = 0
  while (consumed <= end) {
    const start = skipSpace(bytes, consumed, end)
    if (framing === 'none' && start < end) throw afterArray(lineAt(start))
    if (start === end && (framing !== 'array' || !last)) {
      consumed = end
      break
    }
    const line = lineAt(start)
    const { length } = index
    const after = index.add(start, end, list.size)
    const isObject = bytes[start] === OPEN_BRACE
    const mayGoOn = after === end && !isObject && !last
    const next = after < 0 ? after : framing === 'array' ? skipSeparator(after) : mayGoOn ? ~end : after
    if (next < 0) {
      if (last || ~next !== end) throw damage(next, start)
      index.length = length
      consumed = start
      break
    }
    if (isObject) list.addIndexed(start, after, line)
    else list.addBad(start, after, line, notARow)
    consumed = next
  }

  consumed = Math.min(consumed, end)
  return { ...list.decoded(source), consumed, lines: lineAt(consumed) }
}

import { isUtf8 } from 'node:buffer'
import type { BadRecord } from '../../../lib/component/format.js'
import { bufferOf } from '../../../lib/data/convert.js'
import { MOST_DEPTH, TOO_DEEP } from '../../../lib/data/json-scan.js'
import { Problem, quoted } from '../../../lib/data/problem.js'

const SHOWN_BYTES = 20

export const notARow = new Problem('not_a_row', 'a record must be a JSON object, with a key for each column')

const tooDeep = new Problem('too_deep', `the record is nested more than ${MOST_DEPTH} levels deep`)
const cutShort = new Problem('invalid_json', 'the JSON ends in the middle of a record')
const notUtf8 = new Problem('not_utf8', 'the record is not UTF-8; set encoding, such as windows-1252')

/** Words a fault that scanning has found in the record from `start`, among the bytes up to `end`. */
export function problemOf(fault: number, bytes: Uint8Array, start: number, end: number): Problem {
  if (fault === TOO_DEEP) return tooDeep
  const at = ~fault
  if (at >= end) return cutShort
  // The text is shown up to a whole character.
  let shownEnd = Math.min(at + SHOWN_BYTES, end)
  while (shownEnd < end && (bytes[shownEnd] & 0xc0) === 0x80) shownEnd++
  if (!isUtf8(bytes.subarray(start, shownEnd))) return notUtf8
  const [shown] = bufferOf(bytes)
    .toString('utf8', at, shownEnd)
    .split(/(?<=.)[\r\n]/)
  return new Problem('invalid_json', `the JSON is not valid at ${quoted(shown)}, byte ${at - start + 1} of the record`)
}

export function badRecord(record: Uint8Array, line: number, problem: Problem): BadRecord {
  if (isUtf8(record)) return { line, problem, record: bufferOf(record).toString() }
  return { line, problem: notUtf8, record: bufferOf(record).toString('base64') }
}

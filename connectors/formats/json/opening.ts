import { type Opened, type ReadingHost, recordTooLong } from '../../../lib/component/format.js'
import type { Lookahead } from '../../../lib/component/lookahead.js'
import { viewOf } from '../../../lib/data/byte-writer.js'
import {
  CLOSE_BRACKET,
  CR,
  LF,
  OPEN_BRACE,
  OPEN_BRACKET,
  skipSpace,
  skipValue,
  TOO_DEEP,
} from '../../../lib/data/json-scan.js'
import type { JsonLayout } from './layout.js'
import { lineCounter } from './values.js'

/** The framing, and the bytes that come before the records. */
type Opening = [JsonLayout['framing'], number]

/** Objects are one a line, unless the first is laid out over several, or is followed by a lone CR. */
function framingOfObjects(bytes: Uint8Array, start: number, ended: boolean): Opening | undefined {
  const { length } = bytes
  const after = skipValue(bytes, viewOf(bytes), start, length, 0)
  const reached = after >= 0 ? after : after === TOO_DEEP ? start : ~after
  if (!ended && reached + (bytes[reached] === CR ? 1 : 0) >= length) return undefined
  const lineEnd = bytes.subarray(0, reached).indexOf(LF, start)
  if (after < 0) {
    // A damaged record is taken for one line, unless it has plainly been pretty-printed.
    const isIndented = lineEnd >= 0 && skipSpace(bytes, start + 1, reached) > lineEnd + 1
    return [isIndented ? 'sequence' : 'lines', 0]
  }
  const hasLoneCr = bytes[after] === CR && bytes[after + 1] === OPEN_BRACE
  return [lineEnd >= 0 || hasLoneCr ? 'sequence' : 'lines', 0]
}

/** Gives nothing while more bytes are needed. */
function openingOf(bytes: Uint8Array, ended: boolean, expectsArray: boolean): Opening | undefined {
  const start = skipSpace(bytes, 0, bytes.length)
  if (bytes[start] === OPEN_BRACE) return framingOfObjects(bytes, start, ended)
  const isArray = bytes[start] === OPEN_BRACKET
  const first = isArray ? skipSpace(bytes, start + 1, bytes.length) : start
  if (first === bytes.length && !ended) return undefined
  if (isArray && bytes[first] === CLOSE_BRACKET) return ['none', first + 1]
  return isArray && (expectsArray || bytes[first] === OPEN_BRACE) ? ['array', first] : ['lines', 0]
}

/** Tells the framing from the first record, since files are often named for the other one. */
export async function openJson(
  input: Lookahead,
  expectsArray: boolean,
  host: ReadingHost,
): Promise<Opened<JsonLayout>> {
  for (;;) {
    const bytes = new Uint8Array(input.bytes.buffer, input.bytes.byteOffset, input.bytes.length)
    const opening = openingOf(bytes, input.ended, expectsArray)
    if (opening) {
      const [framing, skipped] = opening
      input.skip(skipped)
      return { layout: { framing }, firstLine: 1 + lineCounter(bytes)(skipped) }
    }
    if (bytes.length > host.maxRecordBytes + 2) throw recordTooLong(host.maxRecordBytes, 1)
    // A long record is looked at again only when it has doubled, or a pipe has paused.
    await input.more()
    while (
      bytes.length > 1 << 20 &&
      input.bytes.length < 2 * bytes.length &&
      !input.ended &&
      (await input.moreSoon())
    ) {}
  }
}

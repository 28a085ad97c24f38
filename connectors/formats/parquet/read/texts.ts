// From a page's texts to cells, which stay undecoded and are quoted as those of CSV are.

import { isUtf8 } from 'node:buffer'
import { viewOf } from '../../../../lib/data/byte-writer.js'
import { bufferOf } from '../../../../lib/data/convert.js'
import { type Fail, Problem } from '../../../../lib/data/problem.js'
import type { Spans } from '../../../../lib/data/vector.js'
import { hasQuote, mended, mendInQuotes, withMended } from '../../csv/mended.js'
import { CR, LF, QUOTE } from '../../csv/syntax.js'

const COMMA = 0x2c
/** Loops read cells by whole words, and take a slow way for one that lies at the end of its bytes. */
const SPARE = '\0'.repeat(8)

const notUtf8 = new Problem('bad_encoding', 'the text is not UTF-8')

function hasLongText(bounds: Int32Array): boolean {
  for (let i = 0; i < bounds.length; i += 2) if (bounds[i + 1] - bounds[i] > 0x80) return true
  return false
}

function emptyBadTexts({ bytes, bounds }: Spans, fail: Fail): void {
  for (let i = 0; i < bounds.length; i += 2) {
    let bits = 0
    for (let at = bounds[i] + 1; at < bounds[i + 1]; at++) bits |= bytes[at]
    if (bits < 0x80 || isUtf8(bytes.subarray(bounds[i] + 1, bounds[i + 1]))) continue
    fail(i >> 1, notUtf8)
    bounds[i + 1] = bounds[i] + 1
  }
}

function anyHasQuote({ bytes, bounds }: Spans): boolean {
  for (let i = 0; i < bounds.length; i += 2) if (hasQuote(bytes, bounds[i] + 1, bounds[i + 1])) return true
  return false
}

function needsQuotes(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) {
    const byte = bytes[at]
    if (byte === QUOTE || byte === COMMA || byte === LF || byte === CR) return true
  }
  return false
}

/** Writes the cells again, so that a CSV file can take them as they are. */
function asCsv(spans: Spans): Spans {
  const { bytes, bounds } = spans
  const view = viewOf(bytes)
  mended.length = 0
  for (let i = 0; i < bounds.length; i += 2) {
    const start = bounds[i] + 1
    const end = bounds[i + 1]
    bounds[i] = mended.length - 1
    mended.reserve(end - start)
    if (needsQuotes(bytes, start, end)) mendInQuotes(bytes, start, end)
    else mended.copy(bytes, view, start, end)
    bounds[i + 1] = mended.length
  }
  mended.text(SPARE)
  return { ...spans, bytes: withMended(bytes.subarray(0, 0)), delimiter: COMMA }
}

/**
 * `stretch` is the part of `bytes` that has the texts and their lengths. They stay there, unless one has a quote in it
 * or they are a dictionary's, whose few words are each read many times.
 */
export function textsAt(bytes: Uint8Array, bounds: Int32Array, stretch: Uint8Array, isDictionary: boolean, fail: Fail) {
  const cells = { bytes, bounds, stride: 2, offset: 0, delimiter: -1, nulls: undefined, notation: undefined }
  const spans: Spans = { kind: 'spans', type: 'text', syntax: 'csv', ...cells }
  // The lengths between the texts are mostly ASCII, and a length under 128 ends a broken character.
  if (!isUtf8(stretch) || hasLongText(bounds)) emptyBadTexts(spans, fail)
  const staysInPlace = !isDictionary && !(bufferOf(stretch).includes(QUOTE) && anyHasQuote(spans))
  return staysInPlace ? spans : asCsv(spans)
}

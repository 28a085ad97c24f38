import { ByteWriter } from '../../../lib/data/byte-writer.js'
import { specialsIn } from '../../../lib/data/json-scan.js'
import { CR, inQuotes, LF, QUOTE } from './syntax.js'

export const out = new ByteWriter()

export const isSyntax = (code: number, delimiter: number) =>
  code === delimiter || code === QUOTE || code === LF || code === CR

/** Marks the bytes of a word that are the delimiter, a quote, a backslash or a control character. */
export const unusualIn = (word: number, fourDelimiters: number) =>
  specialsIn(word) | (((word ^ fourDelimiters) - 0x01010101) & ~word & 0x80808080)

/** Whether what has been written from `start` on needs quotes. */
function needsQuotes(start: number, delimiter: number): boolean {
  const { bytes, view, length } = out
  const fourDelimiters = Math.imul(delimiter, 0x01010101)
  let at = start
  while (at < length && unusualIn(view.getInt32(at, true), fourDelimiters) === 0) at = (at + 4) | 0
  for (; at < length; at++) if (isSyntax(bytes[at], delimiter)) return true
  return false
}

export function printText(text: string, delimiter: number): void {
  const start = out.length
  out.text(text)
  if (out.length - start > text.length && !text.isWellFormed()) throw new Error('it has half a surrogate pair')
  if (!needsQuotes(start, delimiter)) return
  out.length = start
  out.text(inQuotes(text))
}

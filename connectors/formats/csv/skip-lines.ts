import { recordTooLong } from '../../../lib/component/format.js'
import type { Lookahead } from '../../../lib/component/lookahead.js'
import { afterLineEnd, lineEndFrom } from './syntax.js'

/** Excel's hint, which it may pad with the delimiters of an empty row. */
const sepLine = /^"?sep=([^\w"])"?[,;\t]*$/i
const LONGEST_SEP_LINE = 1 << 14

/** Passes over `skip` lines, and a `sep=` line. Gives the delimiter that one names, and the next line's number. */
export async function skipLines(input: Lookahead, skip: number, maxRecordBytes: number) {
  let delimiter: string | undefined
  let [line, end] = [1, 0]
  while (line <= skip || !delimiter) {
    const { bytes, ended } = input
    end = lineEndFrom(bytes, end)
    const next = afterLineEnd(bytes, end, ended)
    if (line > skip && end > LONGEST_SEP_LINE) break
    if (next === undefined) {
      if (end > maxRecordBytes) throw recordTooLong(maxRecordBytes, line)
      await input.more()
      continue
    }
    const named = sepLine.exec(bytes.toString('utf8', 0, Math.min(end, LONGEST_SEP_LINE)))?.[1]
    if (bytes.length === 0 || (line > skip && !named)) break
    delimiter ??= named
    input.skip(next)
    line++
    end = 0
  }
  return { line, delimiter }
}

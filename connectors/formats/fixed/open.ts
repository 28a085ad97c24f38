import { type Opened, type ReadingHost, recordTooLong } from '../../../lib/component/format.js'
import type { Lookahead } from '../../../lib/component/lookahead.js'
import { foldName } from '../../../lib/data/names.js'
import { skipLines } from '../csv/skip-lines.js'
import { afterLineEnd, lineEndFrom } from '../csv/syntax.js'
import type { FixedLayout } from './decode.js'
import { type FixedField, fixedFields } from './fields.js'
import type { ReadOptions } from './options.js'

function layoutOf(fields: FixedField[], { shortLines, nullValues, totals = 'fail' }: ReadOptions): FixedLayout {
  const last = fields.reduce((a, b) => (b.end > a.end ? b : a))
  // A cut number or date can look whole, so only text may end early.
  const mayEndEarly = (last.declared.type ?? 'text') === 'text'
  return {
    names: fields.map(({ name }) => name),
    places: fields.flatMap(({ start, end, declared: { trim = 'both' } }) => [
      start,
      end,
      +(trim === 'both' || trim === 'left'),
      +(trim === 'both' || trim === 'right'),
    ]),
    width: last.end,
    shortest: shortLines === 'pad' ? 0 : mayEndEarly ? last.start : last.end,
    lastStart: last.start,
    nullValues,
    totals,
  }
}

/** A name may be cut to its field's length. */
function namesFields(line: string, fields: FixedField[]): boolean {
  const characters = Array.from(line)
  return fields.every(({ name, start, end }) => {
    const cell = characters.slice(start, end).join('')
    return (
      foldName(cell) ===
      foldName(
        Array.from(name)
          .slice(0, end - start)
          .join(''),
      )
    )
  })
}

/** Leaves the input at its first line that is not blank, and gives that line. */
async function firstLine(input: Lookahead, from: number, maxRecordBytes: number) {
  for (let line = from, end = 0; ; ) {
    end = lineEndFrom(input.bytes, end)
    const next = afterLineEnd(input.bytes, end, input.ended)
    if (next === undefined) {
      if (end > maxRecordBytes) throw recordTooLong(maxRecordBytes, line)
      await input.more()
    } else if (end > 0 || next === 0) return { text: input.bytes.toString('utf8', 0, end), line, next }
    else {
      input.skip(next)
      line++
    }
  }
}

export async function openFixed(
  input: Lookahead,
  options: ReadOptions,
  host: ReadingHost,
): Promise<Opened<FixedLayout>> {
  const { header, skip = 0, decimal = 'plain', dateOrder, types } = options
  const fields = fixedFields(options.columns)
  const skipped = await skipLines(input, skip, host.maxRecordBytes)
  const { text, line, next } = await firstLine(input, skipped.line, host.maxRecordBytes)
  const isHeader = header ?? namesFields(text, fields)
  if (isHeader) input.skip(next)
  if (isHeader && !header) host.note(`line ${line} names the fields, and was passed over`)
  return {
    schema: {
      columns: fields.map(({ name }) => ({ name, type: 'untyped' })),
      notation: { decimal, dateOrder },
      keepsText: types === 'text',
    },
    layout: layoutOf(fields, options),
    firstLine: isHeader ? line + 1 : line,
  }
}

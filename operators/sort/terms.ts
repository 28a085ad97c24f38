import type { Input } from '../../lib/component/operator.js'
import type { Batch } from '../../lib/data/batch.js'
import type { ByteWriter } from '../../lib/data/byte-writer.js'
import type { Fail } from '../../lib/data/problem.js'
import { hasColumn } from '../summary/columns.js'
import { failAgainstSample, orderedAs } from '../summary/natural.js'
import { invert, orderPrinterOf } from '../summary/order-key.js'
import { comparedColumn } from '../summary/united.js'

/** Decodes one column of a batch, and gives what appends a row's part of the key. */
export type Term = (batch: Batch, fail: Fail) => (out: ByteWriter, row: number) => void

const modifiers = /(?:\s(asc|desc))?(?:\snulls\s+(first|last))?$/i
const quotedName = /^"(.*)"$|^\[(.*)\]$/s
/** What lies between commas that are outside quoted names. */
const listItem = /(?:"[^"]*"|\[[^\]]*\]|[^,])+/g

function split(entry: string, input: Input) {
  // A column that is called "price desc" is not the column price.
  const [suffix = '', direction = '', nulls] = hasColumn(input, entry) ? [] : (modifiers.exec(entry) ?? [])
  const spelled = entry.slice(0, entry.length - suffix.length).trim()
  const [, inQuotes, inBrackets] = hasColumn(input, spelled) ? [] : (quotedName.exec(spelled) ?? [])
  const name = inQuotes?.replaceAll('""', '"') ?? inBrackets ?? spelled
  return { name, descending: direction.toLowerCase() === 'desc', nulls: nulls?.toLowerCase() }
}

function termOf(entry: string, input: Input, nullOrder: 'first' | 'last'): Term {
  const { name, descending, nulls } = split(entry.trim(), input)
  const column = comparedColumn(input, name)
  const untypedAs = orderedAs(column.notation(), column)
  const nullsLead = nulls ? nulls === 'first' : (nullOrder === 'first') !== descending
  return (batch, fail) => {
    const { rows, size } = batch
    const ordering = {
      rows,
      size,
      untypedAs,
      mixed: column.type === 'json',
      fail: failAgainstSample(column.name, fail),
    }
    const print = orderPrinterOf(column.compared(batch, fail), ordering)
    return (out, row) => {
      const start = out.length
      if (!print(out, row)) {
        out.reserve(1)
        out.byte(nullsLead ? 0 : 0xff)
      } else if (descending) invert(out, start)
    }
  }
}

/** An entry is `column [ASC | DESC] [NULLS FIRST | LAST]`, or several of those with commas between. */
export function termsOf(entries: readonly string[], input: Input, nullOrder: 'first' | 'last'): Term[] {
  return entries
    .flatMap((entry) => (hasColumn(input, split(entry.trim(), input).name) ? entry : (entry.match(listItem) ?? entry)))
    .map((entry) => termOf(entry, input, nullOrder))
}

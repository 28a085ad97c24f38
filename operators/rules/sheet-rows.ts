import { Fault } from '../../lib/component/errors.js'
import type { Host, OpenReference } from '../../lib/component/host.js'
import { namesOf } from '../../lib/component/schema.js'
import { lineOf } from '../../lib/data/batch.js'
import { foldName, suggestName } from '../../lib/data/names.js'
import { quoted } from '../../lib/data/problem.js'
import { read } from '../../lib/data/read.js'

const MOST_ROWS = 50_000

/** Each heading, with the other names that people give it. */
const namesOfHeadings = {
  group: ['group id', 'group name'],
  logic: ['group logic'],
  subgroup: [],
  'subgroup logic': [],
  rule: ['id', 'rule id', 'rule name'],
  check: ['condition'],
  message: ['fail message'],
  'pass message': [],
  'valid from': [],
  'valid until': ['valid to'],
  'depends on': [],
  'on pass': [],
  'on fail': [],
  version: [],
  description: ['note', 'notes', 'comment', 'comments', 'remark', 'remarks'],
}

export type Heading = keyof typeof namesOfHeadings

export interface Cell {
  text: string
  /** The file, row and column, as a message gives them. */
  where: string
}

/** The cells of one row that are not empty. */
export type SheetRow = Partial<Record<Heading, Cell>>

const bare = (name: string) => foldName(name).replace(/[\s_-]/g, '')

const headings = new Map(
  Object.entries(namesOfHeadings).flatMap(([heading, others]) =>
    [heading, ...others].map((name) => [bare(name), heading as Heading]),
  ),
)

const ignore = () => {}

interface Line {
  number?: number
  texts: string[]
}

/** The names that the reader took for a header come first, as they may be only a title. */
async function linesOf(reference: OpenReference): Promise<Line[]> {
  if (reference.endless) throw new Fault('a rule set must have an end', { hint: 'Keep it in a file or a table.' })
  const names = namesOf(reference.schema)
  const lines: Line[] = [{ texts: names }]
  for await (const batch of reference.rows()) {
    const textsOf = (name: string) => read(reference.column(name).vector(batch), 'text', batch.rows, batch.size, ignore)
    const columns = names.map(textsOf)
    for (const row of batch.rows) {
      lines.push({ number: lineOf(batch, row), texts: columns.map(({ values }) => String(values[row] ?? '').trim()) })
    }
    if (lines.length > MOST_ROWS) throw new Fault(`a rule sheet may have at most ${MOST_ROWS} rows`)
  }
  return lines
}

/** The rows below a sheet's header. A cell under an unknown heading is a fault, since it may be meant to count. */
export async function sheetRows(location: string, options: Record<string, unknown>, host: Host) {
  const reference = await host.read(location, options)
  const lines = await linesOf(reference).finally(() => reference.close())
  const { workbook, columns } = reference.schema
  // A URL may hold a password or a token.
  const source = location.replace(/(?<=:\/\/)(?:.*@)?([^?#]*).*/s, '$1')
  const start = lines.findIndex(({ texts }) => texts.some((text) => headings.get(bare(text)) === 'check'))
  if (start < 0) {
    const hint = 'A rule sheet has one rule a row, under headings such as group, rule, check and message.'
    throw new Fault(`${source} has no column named check`, { hint })
  }
  const names = lines[start].texts
  const faults = new Map<number, Fault>()
  const rows = lines.slice(start + 1).map(({ number, texts }) => {
    const row: SheetRow = {}
    for (const [column, text] of texts.entries()) {
      const [name, heading] = [names[column], headings.get(bare(names[column]))]
      if (text === '' || heading === 'description' || name.startsWith('#')) continue
      const address = workbook && `${workbook.sheet}!${workbook.letters.get(columns[column].name)}${number}`
      const cell = { text, where: `${source}:${address ?? `${number}: column ${name || column + 1}`}` }
      if (heading && !row[heading]) row[heading] = cell
      else if (!faults.has(column)) faults.set(column, strayCell(cell, name, heading))
    }
    return row
  })
  return { source, rows: rows.filter((row) => Object.keys(row).length > 0), faults: [...faults.values()] }
}

function strayCell(cell: Cell, name: string, heading: Heading | undefined): Fault {
  if (heading) return faultIn(cell, `an earlier column is the ${heading} already`)
  const advice = suggestName(name, Object.keys(namesOfHeadings), 'headings')
  return faultIn(
    cell,
    `a rule sheet has no column ${quoted(name)}`,
    `${advice} A heading that starts with # is passed over.`,
  )
}

export const excerptOf = ({ text, where }: Cell) => ({
  where,
  line: text.split(/\r?\n/)[0],
  start: 0,
  end: text.length,
})

export const faultIn = (cell: Cell, message: string, hint?: string): Fault =>
  new Fault(message, { hint, excerpt: excerptOf(cell) })

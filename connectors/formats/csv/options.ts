import { sourceColumns } from '../../../lib/component/declarations.js'
import { Fault } from '../../../lib/component/errors.js'
import type { Parsed, Zod } from '../../../lib/component/options.js'

function shared(z: Zod) {
  const character = z
    .string()
    .transform((text) => (text === '\\t' || text === 'tab' ? '\t' : text))
    .refine((text) => /^[^\r\n\w\p{Cs}]$/u.test(text) && text.length === 1, 'expected one mark, or "tab"')
  return {
    character,
    quote: z
      .union([z.literal(''), character])
      .default('"')
      .describe('The quote mark. Empty means that nothing is quoted.'),
    escape: character.optional().describe('What comes before a quote mark inside a field. The default is another one.'),
  }
}

export function readOptions(z: Zod) {
  const { character, quote, escape: escapeMark } = shared(z)
  return z.strictObject({
    delimiter: character.optional().describe('By default the comma, semicolon, tab or pipe that the first lines use.'),
    header: z.boolean().default(true).describe('Without one, the names are those of columns, or column1, column2, …'),
    skip: z.int().min(0).optional().describe('Lines to pass over above the header.'),
    nullValues: z.array(z.string()).default([]).describe('Unquoted markers that stand for null, such as NA.'),
    decimal: z.enum(['.', ',']).optional().describe('The mark before a fraction, where the values leave it open.'),
    dateOrder: z.enum(['dmy', 'mdy']).optional().describe('Day or month first, where the values leave it open.'),
    types: z.enum(['auto', 'text']).optional().describe('With text, JSON and Avro get undeclared columns as text.'),
    totals: z
      .enum(['fail', 'skip', 'keep'])
      .optional()
      .describe('For a last row such as "Total,120", which by default is a row error.'),
    quote,
    escape: escapeMark,
    comment: character.optional().describe('Lines that start with this mark are passed over.'),
    columns: sourceColumns(z),
  })
}

export function writeOptions(z: Zod) {
  const { character, quote, escape: escapeMark } = shared(z)
  return z.strictObject({
    delimiter: character.optional().describe("The default is the source's delimiter, or a comma."),
    header: z.boolean().default(true).describe('Whether the first line names the columns.'),
    decimal: z
      .enum(['.', ','])
      .optional()
      .describe("The mark in numbers that are not copied. The default is the source's."),
    quote,
    escape: escapeMark,
  })
}

export type ReadOptions = Parsed<ReturnType<typeof readOptions>>
export type WriteOptions = Parsed<ReturnType<typeof writeOptions>>

/** RFC 4180, with any ASCII delimiter, is read and written as bytes. Every other dialect goes through fast-csv. */
export function isStandard({
  delimiter = ',',
  quote,
  escape: escapeMark = quote,
  comment,
}: Partial<ReadOptions>): boolean {
  return quote === '"' && escapeMark === '"' && comment === undefined && delimiter < '\x7f' && delimiter !== '"'
}

export function refuseClashingMarks(options: Partial<ReadOptions>): void {
  const clash = (['quote', 'escape', 'comment'] as const).find((name) => options[name] === options.delimiter)
  const both = clash ? `delimiter and ${clash}` : options.quote === options.comment && 'quote and comment'
  if (both) throw new Fault(`${both} are the same mark`, { hint: 'Give each a mark of its own.' })
}

import { columnList, type Parsed, type Zod } from '../../lib/component/options.js'
import { databaseOptions } from '../../lib/component/table.js'

export function scdOptions(z: Zod) {
  const name = z.string().min(1)
  return z.strictObject({
    scd: z.string().describe('The location of a database.'),
    table: name.describe('The dimension: name or schema.name. A missing one is created.'),
    type: z.literal([1, 2, 3]).describe('1 overwrites, 2 keeps every version, and 3 keeps the previous values.'),
    key: columnList(z).describe('The business key: a column or a list.'),
    track: columnList(z)
      .optional()
      .describe('The columns whose changes count. By default, all the others but the counts from rules.'),
    effectiveAt: name
      .optional()
      .describe('The column that says when a row came true. By default, the time of the load.'),
    validFrom: name.optional().describe('The table’s column for the start of a version: valid_from by default.'),
    validTo: name.optional().describe('Type 2: its column for the end, null while current: valid_to by default.'),
    currentFlag: name.optional().describe('Type 2: a column that is true in the current version alone.'),
    previous: z
      .record(name, name)
      .optional()
      .describe('Type 3: { previous column: tracked column }. By default, previous_x for each tracked x.'),
    surrogateKey: name.optional().describe('A column that numbers the table’s rows, and goes on with ours.'),
    onMissing: z.enum(['keep', 'close']).default('keep').describe('Type 2: what becomes of a key that a load lacks.'),
    ...databaseOptions(z).shape,
  })
}

export type Options = Parsed<ReturnType<typeof scdOptions>>

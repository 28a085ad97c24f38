import { columnList, millisecondsOf, type Zod } from '../../../lib/component/options.js'

export interface Incremental {
  column: string
  overlap?: number | string
  key?: string[]
}

export function incrementalOption(z: Zod) {
  const overlap = z
    .union([z.number(), z.string()])
    .refine((value) => millisecondsOf(value) >= 0, 'expected a number, or a duration such as 10m')
  const inFull = z.strictObject({
    column: z.string().describe('A column that is never null, and is no smaller in a new or changed row.'),
    overlap: overlap.optional().describe('How far below the last value a late row may still turn up.'),
    key: columnList(z)
      .optional()
      .describe('With the column, tells a row that was read before. The default is every column.'),
  })
  return z
    .union([z.string(), inFull], 'expected a column, or column with overlap and key')
    .transform((given): Incremental => (typeof given === 'string' ? { column: given } : given))
    .describe('Reads only what is new since the last run, by a column that grows: { column, overlap, key }.')
}

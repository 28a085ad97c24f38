import type { Parsed, Zod } from '../../../lib/component/options.js'
import { readOptions as csvReadOptions } from '../csv/options.js'
import { parseRange } from './address.js'

export const readOptions = (z: Zod) =>
  csvReadOptions(z)
    .pick({
      header: true,
      skip: true,
      nullValues: true,
      decimal: true,
      dateOrder: true,
      types: true,
      totals: true,
      columns: true,
    })
    .extend({
      sheet: z
        .union([z.string().min(1), z.int().min(1)], 'expected a name, or a number from 1')
        .optional()
        .describe('The name or number of the sheet, where several have cells.'),
      range: z
        .string()
        .refine((text) => parseRange(text) !== undefined, 'expected cells such as A5:F15, A5:F, A:F or A5')
        .optional()
        .describe('The cells to read, header included, such as A5:F15 or A5:F.'),
    })

export const writeOptions = (z: Zod) =>
  z.strictObject({
    sheet: z
      .string()
      .regex(/^(?!')[^[\]/\\:*?\p{Cc}]{1,31}(?<!')$/u, 'expected up to 31 characters, and none of [ ] / \\ : * ?')
      .default('Sheet1')
      .describe('The name of the sheet.'),
    header: z.boolean().default(true).describe('Whether the first row names the columns.'),
  })

export type ReadOptions = Parsed<ReturnType<typeof readOptions>>
export type WriteOptions = Parsed<ReturnType<typeof writeOptions>>

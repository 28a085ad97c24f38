import type { Parsed, Zod } from '../../../lib/component/options.js'
import { readOptions as csvReadOptions, writeOptions as csvWriteOptions } from '../csv/options.js'

export const readOptions = (z: Zod) =>
  csvReadOptions(z)
    .pick({ skip: true, nullValues: true, decimal: true, dateOrder: true, types: true, totals: true, columns: true })
    .extend({
      header: z.boolean().optional().describe('By default the first line is a header only if it names the fields.'),
      lengthsIn: z
        .enum(['characters', 'bytes'])
        .default('characters')
        .describe('What positions and lengths count. Bytes are those of UTF-8.'),
      shortLines: z
        .enum(['fail', 'pad'])
        .default('fail')
        .describe('With pad, a line that ends early is read as if spaces followed.'),
    })

export const writeOptions = (z: Zod) =>
  csvWriteOptions(z)
    .pick({ decimal: true })
    .extend({
      header: z.boolean().default(false).describe('Whether the first line names the fields.'),
      columns: csvReadOptions(z).shape.columns,
    })

export type ReadOptions = Parsed<ReturnType<typeof readOptions>>

import { Fault } from '../../lib/component/errors.js'
import { columnList, type Parsed, type Zod } from '../../lib/component/options.js'

const MOST_LINKS = 1024

export const partitionOptions = (z: Zod) =>
  z.strictObject({
    partition: columnList(z).nullish().describe('The key column or columns. roundRobin and entire take none.'),
    count: z.int().min(1).max(MOST_LINKS).describe('How many links there are, from 0.'),
    method: z
      .enum(['hash', 'modulus', 'range', 'roundRobin', 'entire'])
      .default('hash')
      .describe('How a row finds its link.'),
    bounds: z
      .union([z.array(z.number()), z.array(z.string())], 'expected a list of numbers, or of texts or dates')
      .optional()
      .describe('For range: the lowest key of each link after the first. The default comes from the first rows.'),
  })

export function checkOptions({ partition, count, method, bounds }: Parsed<ReturnType<typeof partitionOptions>>): void {
  const keys = partition?.length ?? 0
  if (method === 'hash' && keys === 0) {
    const hint = 'Name a column, or set method to roundRobin to spread rows evenly.'
    throw new Fault('hash needs a key', { hint, path: ['partition'] })
  }
  if ((method === 'modulus' || method === 'range') && keys !== 1) {
    throw new Fault(`${method} needs one key column`, { hint: 'Only hash takes several.', path: ['partition'] })
  }
  if (bounds && method !== 'range') {
    throw new Fault(`${method} takes no bounds`, { hint: 'Set method to range.', path: ['bounds'] })
  }
  if (bounds && bounds.length !== count - 1) {
    const hint = 'Give the lowest key of each link after the first.'
    throw new Fault(`a count of ${count} needs ${count - 1} in bounds, not ${bounds.length}`, {
      hint,
      path: ['bounds'],
    })
  }
}

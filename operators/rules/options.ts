import type { Parsed, Zod } from '../../lib/component/options.js'
import { isRow } from '../../lib/data/objects.js'
import { Unshared } from '../lookup/unshared.js'

const isRuleSet = (value: unknown) => (typeof value === 'string' ? value !== '' : isRow(value))

/** Any other option is for reading a sheet. */
export const rulesOptions = (z: Zod) =>
  z.looseObject({
    rules: z
      .custom<string | object>(isRuleSet, 'expected the location of a rule set, or one with its groups')
      .transform((given) => new Unshared(given))
      .describe('A YAML file, a sheet with one rule a row, or the rule set itself.'),
    asOf: z
      .string()
      .optional()
      .describe('An expression for the day on which groups must be valid. The default is today, in UTC.'),
    refresh: z.boolean().default(true).describe('Whether an endless flow takes in a changed rule file.'),
  })

export type Options = Parsed<ReturnType<typeof rulesOptions>>

export function optionsOfSheet({ rules: _rules, asOf: _asOf, refresh: _refresh, ...others }: Options) {
  return Object.fromEntries(Object.entries(others).filter(([, value]) => value !== undefined))
}

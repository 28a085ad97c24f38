import type { core, ZodObject } from 'zod'
import type { Zod } from '../component/options.js'

export interface OptionHelp {
  name: string
  /** As in JSON Schema; a list of values for an enumeration. */
  type: string
  description: string
  default: unknown
}

function typeOf(schema: core.JSONSchema.JSONSchema): string {
  if (schema.enum) return schema.enum.join(' | ')
  const types = (schema.anyOf ?? [schema]).flatMap(({ type }) => type ?? 'function')
  return [...new Set(types)].join(' | ')
}

/** The options that a schema describes. Flags and `millrace list` both come from here. */
export function optionHelp(z: Zod, schema: ZodObject): OptionHelp[] {
  const { properties = {} } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' })
  return Object.entries(properties as Record<string, core.JSONSchema.JSONSchema>)
    .filter(([, option]) => option.description)
    .map(([name, option]) => ({
      name,
      type: typeOf(option),
      description: option.description as string,
      default: option.default,
    }))
}

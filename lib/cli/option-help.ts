import type { core, ZodObject } from 'zod'
import type { Zod } from '../component/options.js'

export interface OptionHelp {
  name: string
  /** As in JSON Schema; a list of values for an enumeration. */
  type: string
  description: string
  default: unknown
}

function typesOf(schema: core.JSONSchema.JSONSchema): unknown[] {
  const forms = schema.anyOf ?? schema.oneOf
  return forms?.flatMap(typesOf) ?? schema.enum ?? [schema.const || schema.type || 'any'].flat()
}

/** The options that a schema describes. Flags and `millrace list` both come from here. */
export function optionHelp(z: Zod, schema: ZodObject): OptionHelp[] {
  const { properties = {} } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' })
  return Object.entries(properties as Record<string, core.JSONSchema.JSONSchema>)
    .filter(([, option]) => option.description)
    .map(([name, option]) => ({
      name,
      type: [...new Set(typesOf(option))].join(' | '),
      description: option.description as string,
      default: option.default,
    }))
}

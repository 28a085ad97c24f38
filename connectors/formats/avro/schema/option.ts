import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { Fault, messageOf } from '../../../../lib/component/errors.js'
import type { Zod } from '../../../../lib/component/options.js'
import { formatJson } from '../../../../lib/data/json.js'
import { parseSchema } from './schema.js'

export type SchemaOption = string | Record<string, unknown> | unknown[]

export const schemaOption = (z: Zod) =>
  z.union(
    [z.string(), z.record(z.string(), z.unknown()), z.array(z.unknown())],
    'expected an Avro schema, its JSON text, or the path of a file that holds it',
  )

/** The JSON text of a valid schema, from the option that gives it. */
export function loadSchema(given: SchemaOption, directory: string): string {
  try {
    if (typeof given !== 'string') return parseSchema(formatJson(given)).text
    return parseSchema((/^\s*[{["]/.test(given) ? given : readFileSync(resolve(directory, given), 'utf8')).trim()).text
  } catch (cause) {
    const context = cause instanceof Fault ? '' : 'the Avro schema cannot be read: '
    throw new Fault(context + messageOf(cause), { path: ['schema'], cause })
  }
}

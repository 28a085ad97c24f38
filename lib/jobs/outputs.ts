import { Fault } from '../component/errors.js'
import { formatValue, typeOfJs } from '../data/convert.js'
import { formatJson, parseJson } from '../data/json.js'
import type { DeclarableType } from '../data/types.js'
import type { Parameter } from '../expression/scope.js'
import type { Params } from '../plan/params.js'

export const MOST_OUTPUT_BYTES = 1 << 20

/** What a step gives those that need it. It is JSON, so a resumed job sees just what an unbroken one does. */
export type Outputs = Record<string, Parameter>

function outputOf(value: unknown, told: DeclarableType | undefined): Parameter {
  const found = typeOfJs(value)
  if (found === 'timestamp' || found === 'bytes' || found === 'float') {
    return { value: formatValue(value, 'json'), type: found }
  }
  return { value: parseJson(formatJson(value)), ...(told && { type: told }) }
}

export function outputsOf(values: object, types: ReadonlyMap<string, DeclarableType | undefined> = new Map()): Outputs {
  const outputs = Object.entries(values).map(([name, value]) => [name, outputOf(value, types.get(name))])
  if (formatJson(outputs).length > MOST_OUTPUT_BYTES) throw tooLarge()
  return Object.fromEntries(outputs)
}

export const tooLarge = (): Fault =>
  new Fault('its outputs are larger than 1 MiB', { hint: 'Hand rows on in a file or a table.' })

export const asParameter = (output: Parameter): Parameter =>
  output.type === 'bytes' && typeof output.value === 'string'
    ? { ...output, value: Buffer.from(output.value, 'base64') }
    : output

export const valuesIn = (params: Params | Outputs): Record<string, unknown> =>
  Object.fromEntries(
    Array.from(params instanceof Map ? params : Object.entries(params), ([name, { value }]) => [name, value]),
  )

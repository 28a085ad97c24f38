import { Fault } from '../../lib/component/errors.js'
import type { Host } from '../../lib/component/host.js'
import { loadSchema } from '../formats/avro/schema/option.js'
import type { SharedOptions } from './options.js'
import { type Destination, FACT } from './outgoing.js'
import { Registry } from './registry.js'

type Options = SharedOptions & { register: boolean }

/** Finds the schema that a sink writes with: the given one, or one derived and registered, or the subject's latest. */
export async function avroDestination(options: Options, subject: string, facts: Int32Array, host: Host) {
  const registry = new Registry(options, host)
  const register = async (schema: string) => {
    facts[FACT.schemaId] = await registry.register(subject, schema)
  }
  const given = options.schema === undefined ? undefined : loadSchema(options.schema, host.directory)
  if (options.register) {
    const destination: Destination = given === undefined ? { facts, register } : { facts, schema: given }
    return { destination, publish: async () => given && register(given) }
  }
  const found =
    given === undefined ? await registry.latest(subject) : { id: await registry.idOf(subject, given), schema: given }
  if (found?.id === undefined) {
    const what = given === undefined ? `has no subject ${subject}` : `does not have this schema under ${subject}`
    throw new Fault(`the schema registry ${what}`, { hint: 'Register it, or set register: true.' })
  }
  facts[FACT.schemaId] = found.id
  return { destination: { facts, schema: found.schema } satisfies Destination }
}

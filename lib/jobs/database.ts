import { Fault } from '../component/errors.js'
import { type DatabaseOptions, databaseOptions, dialectOf } from '../component/table.js'
import { suggestName } from '../data/names.js'
import { Connections } from '../plan/connections.js'
import type { Params } from '../plan/params.js'
import type { ConnectionSpec } from '../plan/spec.js'
import { schemaFor, validate } from '../plan/validate.js'
import type { JobPlan } from './job-plan.js'

export interface DatabaseAddress {
  location: string
  options: DatabaseOptions
}

/** The database that the option `key` names, by a connection or by its location. `given` is filled in already. */
export function addressOf(
  given: ConnectionSpec,
  key: string,
  job: Pick<JobPlan, 'spec' | 'z'>,
  params: Params,
): DatabaseAddress {
  const { url, ...options } = new Connections(job.spec.connections, params).resolve(
    typeof given === 'string' ? { url: given } : given,
    'url',
  )
  if (!dialectOf(url)) {
    const names = Object.keys(job.spec.connections ?? {})
    const isName = /^[^./:]+$/.test(String(url))
    const hint = isName
      ? suggestName(String(url), names, 'connections')
      : 'Write sqlite:path or postgres://user@host/db.'
    throw new Fault(isName ? `no connection is called ${url}` : `${key} is not a database`, { hint, path: [key] })
  }
  // A connection may have options for its stages too, such as a table.
  const schema = schemaFor(databaseOptions, () => databaseOptions(job.z))
  const own = typeof given === 'string' ? [] : Object.keys(given)
  const known = Object.entries(options).filter(([name]) => name in schema.shape || own.includes(name))
  return { location: url as string, options: known.length > 0 ? validate(schema, Object.fromEntries(known)) : {} }
}

import type pg from 'pg'
import { Fault } from '../../../lib/component/errors.js'
import type { DatabaseOptions, Driver } from '../../../lib/component/table.js'
import { onDemand } from '../../../lib/data/on-demand.js'
import { TableDatabase } from '../database.js'
import { PostgresConnection } from './connection.js'
import { Link } from './link.js'

const connectionString = onDemand<typeof import('pg-connection-string')>('pg-connection-string')

const CONNECT_MILLISECONDS = 10_000

function configOf(location: string, { password, ssl }: DatabaseOptions): pg.ClientConfig {
  const [address, query] = location.split(/\?(.*)/s)
  const params = new URLSearchParams(query)
  // The driver takes these for verify-full anyway, but prints a warning.
  if (/^(prefer|require|verify-ca)$/.test(params.get('sslmode') ?? '') && !params.has('uselibpqcompat')) {
    params.set('sslmode', 'verify-full')
  }
  // Otherwise the start of such a password could be taken for the host and port, and be shown.
  if (!/^\w+:\/\/([^/#]*@)?[^/#@]*(\/[^/#@]*)?$/.test(address) || [...params.keys()].join().includes('@')) {
    throw new TypeError('Invalid URL')
  }
  return {
    fallback_application_name: 'millrace',
    keepAlive: true,
    keepAliveInitialDelayMillis: CONNECT_MILLISECONDS,
    connectionTimeoutMillis: CONNECT_MILLISECONDS,
    ...connectionString().parseIntoClientConfig(`${address}?${params}`),
    ...(password !== undefined && { password }),
    ...(ssl !== undefined && { ssl: typeof ssl === 'object' ? { ...ssl } : ssl }),
  }
}

export const postgres: Driver = {
  kind: 'database',
  name: 'postgres',
  summary: 'A PostgreSQL database: postgres://user@host:5432/database.',
  open(location, options, { signal }) {
    try {
      return new TableDatabase(new PostgresConnection(new Link(configOf(location, options), options, signal)))
    } catch (thrown) {
      if (!(thrown instanceof TypeError || thrown instanceof URIError)) throw thrown
      const hint = 'Write it as postgres://user@host:5432/database, and give the password as an option.'
      throw new Fault('the location is not that of a database', { hint })
    }
  },
}

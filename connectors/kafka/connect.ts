import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import type { ConnectionOptions } from 'node:tls'
import type { Host } from '../../lib/component/host.js'
import { whenAborted } from '../../lib/component/waiting.js'
import type { ClusterOptions } from './client/types.js'
import type { SharedOptions } from './options.js'

/** PEM text stays as it is, and any other text is the path of a file. */
function withFilesRead(ssl: ConnectionOptions, directory: string): ConnectionOptions {
  const read = (value: unknown) =>
    typeof value === 'string' && !value.includes('-----BEGIN') ? readFileSync(resolve(directory, value)) : value
  const files = (['ca', 'cert', 'key'] as const).filter((name) => ssl[name]).map((name) => [name, read(ssl[name])])
  return { ...ssl, ...Object.fromEntries(files) }
}

/**
 * Opens a client. A teardown cuts the opening short, but leaves an open client to be closed in good order, so that it
 * can leave its group and abort its transaction.
 */
export async function connect<Client>(
  brokers: string[],
  { ssl, sasl, clientId, retryFor }: SharedOptions,
  host: Host,
  open: (options: ClusterOptions) => Promise<Client>,
): Promise<Client> {
  const opening = new AbortController()
  const stopListening = whenAborted(host.signal, () => opening.abort(host.signal.reason))
  return open({
    brokers,
    ssl: typeof ssl === 'object' ? withFilesRead(ssl, host.directory) : ssl,
    sasl,
    clientId,
    retryFor,
    signal: opening.signal,
    onOutage: (reason) => host.log('warn', 'Kafka is out of reach; retrying', { reason }),
  }).finally(stopListening)
}

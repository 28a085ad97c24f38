import type { ConnectionOptions } from 'node:tls'
import { duration, type Parsed, userFunction, type Zod } from '../../lib/component/options.js'
import { schemaOption } from '../formats/avro/schema/option.js'

function sasl(z: Zod) {
  const mechanism = <const Names extends [string, ...string[]]>(...names: Names) =>
    z.string().toLowerCase().pipe(z.enum(names))
  return z.union(
    [
      z.strictObject({
        mechanism: mechanism('plain', 'scram-sha-256', 'scram-sha-512'),
        username: z.string(),
        password: z.string(),
      }),
      z.strictObject({
        mechanism: mechanism('oauthbearer'),
        token: z.union([z.string(), userFunction<() => string | Promise<string>>(z)]),
        extensions: z.record(z.string(), z.string()).optional(),
      }),
    ],
    'expected { mechanism: plain, scram-sha-256 or scram-sha-512, username, password }, or { mechanism: oauthbearer, token }',
  )
}

function registry(z: Zod) {
  const url = z.url({ protocol: /^https?$/, error: 'expected an http or https URL' })
  const secret = z.string().optional()
  return z.union([
    url.transform((url) => ({ url })),
    z.strictObject({ url, username: secret, password: secret, token: secret }),
  ])
}

/** The options of both the source and the sink. */
export const sharedOptions = (z: Zod) =>
  z.strictObject({
    topic: z.string().optional().describe('The topic, where the location names only the brokers.'),
    format: z.string().default('json').describe('Of the values: json, avro, csv, text or bytes.'),
    keyFormat: z.enum(['text', 'json', 'bytes']).default('text').describe('How keys are read and written.'),
    registry: registry(z)
      .optional()
      .describe('The schema registry: a URL, or { url, username, password } or { url, token }.'),
    schema: schemaOption(z).optional().describe('An Avro schema, its JSON text, or the path of a file that holds it.'),
    ssl: z
      .union([z.boolean(), z.custom<ConnectionOptions>((value) => typeof value === 'object' && value !== null)])
      .optional()
      .describe("True, or Node's TLS options such as ca, cert and key, as PEM text or paths."),
    sasl: sasl(z).optional().describe('{ mechanism, username, password }, or { mechanism: oauthbearer, token }.'),
    clientId: z.string().optional().describe('How the brokers know this client.'),
    retryFor: duration(z).optional().describe('How long an outage is retried: 30s before first contact, and 5m after.'),
  })

export type SharedOptions = Parsed<ReturnType<typeof sharedOptions>>

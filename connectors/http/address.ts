import { unescape as percentDecoded } from 'node:querystring'
import { formatValue } from '../../lib/data/convert.js'
import type { HttpOptions } from './options.js'

/** A shorter value is no secret, and hiding it would garble a message. */
const SHORTEST_SECRET = 4

/** Where a source's first request goes, and the credentials of that origin. */
export interface Address {
  url: URL
  headers: [string, string][]
  /** For what a server says, since it may quote the request. */
  withoutSecrets(text: string): string
}

/** A URL's password and query may hold secrets. */
export const shown = ({ protocol, host, pathname }: URL): string => `${protocol}//${host}${pathname}`

export function addressOf(options: HttpOptions): Address {
  const url = new URL(options.from)
  const inUrl = { username: percentDecoded(url.username), password: percentDecoded(url.password) }
  const auth = options.auth ?? (url.username || url.password ? inUrl : undefined)
  Object.assign(url, { username: '', password: '', hash: '' })
  if (options.path) {
    url.pathname = `${url.pathname.replace(/\/$/, '')}/${options.path.replace(/^\//, '').replaceAll('%', '%25')}`
  }
  for (const [name, values] of Object.entries(options.query)) {
    for (const value of [values].flat()) url.searchParams.append(name, formatValue(value, 'json'))
  }

  const headers = Object.entries(options.headers)
  if (auth && 'token' in auth) headers.push(['authorization', `Bearer ${auth.token}`])
  else if (auth) {
    headers.push(['authorization', `Basic ${Buffer.from(`${auth.username}:${auth.password}`).toString('base64')}`])
  }
  const secrets = [
    ...headers.map(([, value]) => value.replace(/^\w+ /, '')),
    ...Array.from(url.searchParams).flatMap(([name, value]) => (/key|token|sig|secret|pass/i.test(name) ? value : [])),
    auth && 'password' in auth ? auth.password : '',
  ]
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)])
  return { url, headers, withoutSecrets: (text) => secrets.reduce((all, each) => all.replaceAll(each, '***'), text) }
}

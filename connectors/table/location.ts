import { optionsInQuery, type Zod } from '../../lib/component/options.js'

export type Scheme = 'sqlite' | 'postgres' | 'postgresql'

export const formOf = (scheme: Scheme): string =>
  scheme === 'sqlite' ? 'sqlite:path' : `${scheme}://user@host:5432/database`

export const tableOption = (z: Zod) => z.string().min(1).optional().describe('name or schema.name, in any letter case.')

/** PostgreSQL's own parameters, which stay in the location. No option of ours has an underscore. */
const forServer = /^(\w+_\w+|ssl\w*|gss\w+|host|port|user|password|options|keepalives|uselibpqcompat)=/

/** Any other `?` is part of a file's name, or of a password that is about to be refused. */
const withQuery = /^(sqlite:[^?]*|\w+:\/\/[^/?]*(?:\/[^?]*|(?!.*@)))\?(\w+=.*)$/s

/** Takes a stage's options from the end of its location. */
export const optionsInLocation =
  (verb: 'from' | 'to') =>
  (location: string): Record<string, unknown> => {
    const [, address, query] = withQuery.exec(location) ?? []
    if (!query) return {}
    const pairs = query.split('&')
    const kept = pairs.filter((pair) => !address.startsWith('sqlite:') && forServer.test(pair))
    const ours = pairs.filter((pair) => !kept.includes(pair))
    const { key, ...options } = optionsInQuery(verb, ['deletes', 'retryFor'])(`?${ours.join('&')}`)
    return {
      ...options,
      ...(key !== undefined && { key: String(key).split(',') }),
      [verb]: kept.length > 0 ? `${address}?${kept.join('&')}` : address,
    }
  }

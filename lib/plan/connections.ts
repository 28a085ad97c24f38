import { Fault } from '../component/errors.js'
import type { Zod } from '../component/options.js'
import { nearestName } from '../data/names.js'
import { isRow } from '../data/objects.js'
import { fill, type Params } from './params.js'
import type { ConnectionSpec } from './spec.js'

type Options = Record<string, unknown>

/** A name has no dot, slash or colon, so that a path or a URL is never taken for one. */
export const connectionsOption = (z: Zod) =>
  z
    .record(
      z.string().regex(/^[\p{L}_][\p{L}\p{N}_-]*$/u, 'a name may have only letters, digits, _ and -'),
      z.union([z.string(), z.looseObject({ url: z.string() })], 'expected a location, or url with options'),
    )
    .optional()
    .describe('Locations by name, each alone or as url with the options that go with it.')

/** The locations that a job has named. */
export class Connections {
  /** `params` is given for a job file, whose entries may refer to them. */
  constructor(
    private readonly entries: Record<string, ConnectionSpec> = {},
    private readonly params?: Params,
  ) {}

  /**
   * Where `options[key]` names a connection, gives its location there and its options beneath the others. Only an entry
   * that is used is filled in, so a job needs no secret for the rest.
   */
  resolve(options: Options, key: string): Options {
    const name = options[key]
    if (typeof name !== 'string' || !Object.hasOwn(this.entries, name)) return options
    const written = { connections: { [name]: this.entries[name] } }
    const entry = Object(this.params ? fill(written, this.params).connections : written.connections)[name]
    const { url, ...shared } = isRow(entry) ? entry : { url: entry }
    const merged = Object.entries(options).map(([option, own]) => {
      const theirs = (shared as Options)[option]
      return [option, isRow(own) && isRow(theirs) ? { ...theirs, ...own } : own]
    })
    return { ...shared, ...Object.fromEntries(merged), [key]: url }
  }

  /** A slip in a name would otherwise show as a file with strange options. */
  refuseNearMiss(options: Options, key: string): void {
    const name = options[key]
    const meant = typeof name === 'string' && /^[^./:]+$/.test(name) && nearestName(name, Object.keys(this.entries))
    if (meant) throw new Fault(`no connection is called ${name}`, { hint: `Did you mean ${meant}?`, path: [key] })
  }
}

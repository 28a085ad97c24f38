import type { Duration } from '../component/options.js'

type QueryValue = string | number | bigint | boolean | Date

/** Parameters go by their names in the URL, and parts of the reply by their dotted paths. */
export type Paging = (
  | { offset: string; first?: number }
  | { number: string; first?: number }
  | { cursor: string; next: string }
  | { link: true | string }
) & { limit?: string; size?: number; total?: string }

export interface HttpOptions {
  /** Goes after the path of the location. */
  path?: string
  /** For a URL, its parameters. For a database, SQL. */
  query?: string | Record<string, QueryValue | readonly QueryValue[]>
  /** Sent to the origin of the location, and to no other. */
  headers?: Record<string, string>
  auth?: { username: string; password?: string } | { token: string }
  /** In a JSON reply, the path to the list of rows. For `generate:`, their count. */
  rows?: string | number
  page?: Paging | false
  timeout?: Duration
}

export interface DatabaseOptions {
  /** For PostgreSQL. Without it, that of the location or of PGPASSWORD. */
  password?: string
  /** Certificates and keys are PEM text. */
  ssl?: boolean | { ca?: string; cert?: string; key?: string; passphrase?: string; rejectUnauthorized?: boolean }
  /** `name` or `schema.name`, in any letter case. */
  table?: string
}

export interface TableSinkOptions extends DatabaseOptions {
  /** A table is appended to by default, and `merge` needs `key`. */
  mode?: 'append' | 'merge' | 'replace'
  /** For a merge, the columns that identify a row. For a topic, a column or an expression. */
  key?: string | readonly string[]
  /** Whether a tombstone deletes the row with its key, or is ignored. */
  deletes?: boolean
}

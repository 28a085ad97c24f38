import type { Table } from '../../../lib/component/table.js'
import type { SqliteFile } from './file.js'
import { typeOf } from './types.js'

interface ColumnInfo {
  name: string
  type: string
  notnull: bigint
  dflt_value: string | null
  pk: bigint
  /** 1 for a virtual table's own, and more for a generated one. */
  hidden: bigint
}

const TABLES = `
  SELECT schema, name FROM pragma_table_list
  WHERE schema = coalesce(?, schema) COLLATE NOCASE AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\' ORDER BY name`

const UNIQUE_KEYS = `
  SELECT origin, (SELECT json_group_array(name) FROM pragma_index_info(list.name, ?2)) AS names
  FROM pragma_index_list(?1, ?2) AS list WHERE "unique" AND NOT partial`

const DEPENDANTS = `
  SELECT DISTINCT tables.name FROM pragma_table_list AS tables, pragma_foreign_key_list(tables.name, tables.schema) AS keys
  WHERE keys."table" = ?1 COLLATE NOCASE AND tables.name <> ?1 AND tables.schema = ?2
    AND keys.on_delete NOT IN ('NO ACTION', 'RESTRICT')`

export const tablesIn = async (file: SqliteFile, schema: string | undefined) =>
  file.isYetToBeMade ? [] : file.rows<{ schema: string; name: string }>(TABLES, schema ?? null)

export async function describe(file: SqliteFile, schema: string, table: string): Promise<Omit<Table, 'name' | 'sql'>> {
  const infos = await file.rows<ColumnInfo>('SELECT * FROM pragma_table_xinfo(?, ?) WHERE hidden <> 1', table, schema)
  const indexes = await file.rows<{ origin: string; names: string }>(UNIQUE_KEYS, table, schema)
  const dependants = await file.rows<{ name: string }>(DEPENDANTS, table, schema)
  const primaryKey = infos
    .filter(({ pk }) => pk > 0)
    .sort((a, b) => Number(a.pk - b.pk))
    .map(({ name }) => name)
  // Such a key is the row's own number: it needs no index, and SQLite fills it in.
  const isRowid = primaryKey.length === 1 && !indexes.some(({ origin }) => origin === 'pk')
  const indexed = indexes.map(({ names }) => JSON.parse(names) as string[]).filter((names) => names.every(Boolean))
  return {
    columns: infos.map(({ name, type, notnull, dflt_value, pk, hidden }) => ({
      name,
      type: typeOf(type),
      declared: type,
      nullable: !notnull,
      hasDefault: dflt_value !== null || hidden > 0 || (isRowid && pk > 0),
      generated: hidden > 0,
    })),
    primaryKey,
    uniqueKeys: isRowid ? [primaryKey, ...indexed] : indexed,
    dependants: dependants.map(({ name }) => name),
  }
}

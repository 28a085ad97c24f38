import type { Table } from '../../../lib/component/table.js'
import type { Link } from './link.js'
import { limitsOf, typeOf } from './types.js'

interface ColumnInfo {
  name: string
  declared: string
  oid: number
  /** The type of an array's items. */
  item: number | null
  modifier: number
  nullable: boolean
  hasDefault: boolean
  generated: boolean
}

const TABLES = `
  SELECT nspname AS schema, relname AS name FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND CASE WHEN $1::text IS NULL
    THEN pg_table_is_visible(c.oid) AND nspname <> 'pg_catalog' ELSE lower(nspname) = lower($1) END
  ORDER BY nspname = $1 DESC, relname`

const RELATION = "format('%I.%I', $1::text, $2::text)::regclass"

// A domain counts as its base type. A trigger that runs before each insert may fill in any column.
const COLUMNS = `
  SELECT attname AS name, format_type(atttypid, atttypmod) AS declared, base.oid, base.modifier,
    (SELECT typelem FROM pg_type WHERE oid = base.oid AND typcategory = 'A') AS item,
    NOT attnotnull AS nullable, attgenerated <> '' AS generated,
    atthasdef OR attidentity <> '' OR (SELECT typdefault IS NOT NULL FROM pg_type WHERE oid = atttypid)
      OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = attrelid AND tgtype & 7 = 7) AS "hasDefault"
  FROM pg_attribute, LATERAL (
    WITH RECURSIVE types (oid, modifier, depth) AS (
      SELECT atttypid, atttypmod, 0 UNION ALL
      SELECT typbasetype, greatest(modifier, typtypmod), depth + 1 FROM types JOIN pg_type t USING (oid) WHERE typtype = 'd')
    SELECT * FROM types ORDER BY depth DESC LIMIT 1) AS base
  WHERE attrelid = ${RELATION} AND attnum > 0 AND NOT attisdropped ORDER BY attnum`

const UNIQUE_KEYS = `
  SELECT indisprimary AS "isPrimary", indimmediate AS "isImmediate", ARRAY(
    SELECT attname::text FROM unnest(indkey::int2[]) WITH ORDINALITY AS part (number, place)
    JOIN pg_attribute ON attrelid = indrelid AND attnum = number WHERE place <= indnkeyatts ORDER BY place) AS names
  FROM pg_index WHERE indrelid = ${RELATION} AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL`

const DEPENDANTS = `
  SELECT DISTINCT conrelid::regclass::text AS name FROM pg_constraint
  WHERE confrelid = ${RELATION} AND conrelid <> confrelid AND confdeltype IN ('c', 'n', 'd')`

// No other connection sees a new table until it is committed, so they wait for its name.
const RESERVE = `
  SELECT pg_advisory_xact_lock(hashtextextended('millrace ' || lower($2), 0)),
    (SELECT nspname FROM pg_namespace WHERE lower(nspname) = lower($1) ORDER BY nspname = $1 DESC LIMIT 1) AS schema`

const rowsOf = async <Row>(link: Link, sql: string, ...values: (string | null)[]): Promise<Row[]> =>
  (await link.retrying((client) => client.query(sql, values))).rows

export const tablesIn = (link: Link, schema: string | undefined) =>
  rowsOf<{ schema: string; name: string }>(link, TABLES, schema ?? null)

export async function reserve(link: Link, schema: string | undefined, table: string): Promise<string | undefined> {
  const [found] = await rowsOf<{ schema: string | null }>(link, RESERVE, schema ?? null, table)
  return found.schema ?? schema
}

export async function describe(link: Link, schema: string, table: string): Promise<Omit<Table, 'name' | 'sql'>> {
  const infos = await rowsOf<ColumnInfo>(link, COLUMNS, schema, table)
  const keys = await rowsOf<{ isPrimary: boolean; isImmediate: boolean; names: string[] }>(
    link,
    UNIQUE_KEYS,
    schema,
    table,
  )
  const dependants = await rowsOf<{ name: string }>(link, DEPENDANTS, schema, table)
  return {
    columns: infos.map(({ oid, item, modifier, ...info }) => {
      const limits = item ? { scale: limitsOf(item, modifier).scale } : limitsOf(oid, modifier)
      return { ...info, type: typeOf(oid), ...limits }
    }),
    primaryKey: keys.find(({ isPrimary }) => isPrimary)?.names ?? [],
    // ON CONFLICT cannot use a key that may be deferred.
    uniqueKeys: keys.filter(({ isImmediate }) => isImmediate).map(({ names }) => names),
    dependants: dependants.map(({ name }) => name),
  }
}

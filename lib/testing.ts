import type { Row as AnyRow } from './data/objects.js'

/** A sink that keeps what it gets. */
export interface Collected<Row> {
  (rows: Row[]): Promise<void>
  readonly rows: Row[]
}

/** Stands in for a sink under `run({ replace })`. */
export function collect<Row = AnyRow>(): Collected<Row> {
  const rows: Row[] = []
  return Object.assign(async (some: Row[]) => void rows.push(...some), { rows })
}

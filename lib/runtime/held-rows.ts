import type { Column, Schema } from '../component/schema.js'
import { QUIET_MILLISECONDS } from '../component/waiting.js'
import { type Batch, columnOf, withRows } from '../data/batch.js'
import { type Judgement, judge, mergeJudgements, noJudgement } from '../data/judge/judge.js'
import { firstAppearances, presenceOf } from '../data/presence.js'
import { type Fail, Problem } from '../data/problem.js'
import { take } from '../data/take.js'
import { weighBatch } from '../data/weigh.js'
import { SAMPLE_BYTES, SAMPLE_ROWS } from './survey.js'

/** The first rows of a sink that must know all its columns, where only the rows can tell them. */
export class HeldRows {
  readonly batches: Batch[] = []
  private rows = 0
  private bytes = 0
  private since?: number

  /** Keeps what belongs to the sample, and gives the rest. */
  hold(batch: Batch): Batch {
    const held = take(batch, batch.rows.subarray(0, SAMPLE_ROWS - this.rows))
    this.batches.push(held)
    this.rows += held.size
    this.bytes += weighBatch(held)
    this.since ??= performance.now()
    return withRows(batch, batch.rows.subarray(held.size))
  }

  get isFull(): boolean {
    return this.rows === SAMPLE_ROWS || this.bytes > SAMPLE_BYTES
  }

  get hasWaited(): boolean {
    return this.since !== undefined && performance.now() - this.since >= QUIET_MILLISECONDS
  }

  /** What kinds of value a column of the rows holds. */
  judge(name: string): Judgement {
    const judgements = this.batches.map((batch) => judge(columnOf(batch, name), batch.rows))
    return judgements.reduce(mergeJudgements, noJudgement)
  }

  /** The columns that the rows have, in first-seen order. With no rows, those that were known. */
  schema(known: Schema): Schema {
    if (!known.openAt) return known
    const described = new Map(known.columns.map((column) => [column.name, column]))
    const columns = new Map<string, Column>()
    for (const batch of this.batches) {
      for (const { name } of firstAppearances(batch)) columns.set(name, described.get(name) ?? { name, type: 'json' })
    }
    const found = this.rows > 0 ? [...columns.values()] : known.columns
    return { ...known, columns: found.map((column) => ({ ...column, presumed: false })), openAt: undefined }
  }
}

/** Fails the rows that have a field for which `schema` has no column, since writing them would drop it. */
export function withoutStrayFields(batch: Batch, { columns }: Schema, fail: Fail): Batch {
  let { rows } = batch
  const names = new Set(columns.map(({ name }) => name))
  for (const [name, vector] of batch.columns) {
    if (names.has(name)) continue
    const advice = 'give it to the first rows too, even as null, or select the columns to write'
    const problem = new Problem(
      'unknown_field',
      `the output's first rows had no ${name}, so it has no column; ${advice}`,
    )
    const isPresent = presenceOf(vector)
    for (const row of rows) if (isPresent(row)) fail(row, problem)
    rows = rows.filter((row) => !isPresent(row))
  }
  return withRows(batch, rows)
}

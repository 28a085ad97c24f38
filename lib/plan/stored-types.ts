import type { Column, Schema, SourceColumn, Stored } from '../component/schema.js'
import { noEvidence, Seen } from '../data/judge/evidence.js'
import { type Judgement, mergeJudgements, noJudgement } from '../data/judge/judge.js'
import { isScaled } from '../data/types.js'
import type { Setting } from './setting.js'
import { storedFor } from './verdict.js'

/** What some rows have shown, and whether they are all that there are. */
export interface Findings {
  judgement: Judgement
  complete: boolean
}

const onlyText: Judgement = { ...noJudgement, untyped: noEvidence(Seen.text) }

/** Asks each source about its column, unless that is settled. */
function findingsAt(columns: readonly SourceColumn[], untyped: boolean, { knowledge, inquiry }: Setting): Findings {
  const findings = { judgement: noJudgement, complete: true }
  for (const { stage, column } of columns) {
    const known = knowledge.get(stage)
    const staysText = untyped && (known?.endless || known?.schema?.keepsText)
    const judgement = staysText ? onlyText : known?.verdicts.get(column)
    if (!judgement) inquiry.ask(stage).verdicts.add(column)
    findings.judgement = mergeJudgements(findings.judgement, judgement ?? noJudgement)
    findings.complete &&= known?.rereadable === true
  }
  return findings
}

/** Leaves it open where only the sink's own rows can tell, until it is given what they have shown. */
function storedOf(column: Column, setting: Setting, sampled: Findings | undefined): Stored | undefined {
  const { type, origins = [], copies, formerType } = column
  if (type !== 'untyped' && type !== 'json' && !isScaled(type)) return { type }
  // Its own schema says all that a pass over its rows could.
  if (column.avro && !formerType) return { type: type as Stored['type'] }
  if (column.parquet?.stored.type === type && !formerType) return column.parquet.stored
  const isCopy = copies && !formerType && copies.every(({ stage }) => setting.knowledge.get(stage)?.rereadable)
  const found = findingsAt(isCopy ? copies : origins, !isCopy, setting)
  let findings = isCopy || type === 'untyped' ? found : undefined
  if (!findings && sampled) {
    // The sources know untyped text better than a sample does, but it counts only if some of it gets this far.
    const { typed, untyped } = sampled.judgement
    const reaches = untyped.kinds !== 0 || typed.kinds === 0
    findings = { ...sampled, judgement: { typed, untyped: reaches ? found.judgement.untyped : untyped } }
  }
  if (!findings) return undefined
  const { judgement, complete } = findings
  const atLeastDecimal = { ...noJudgement, typed: noEvidence(isScaled(type) ? Seen.point : 0) }
  return storedFor(mergeJudgements(judgement, atLeastDecimal), complete)
}

function storedOfText({ origins }: Column, setting: Setting): Stored | undefined {
  return origins && { type: storedFor(findingsAt(origins, true, setting).judgement, true).type }
}

/** Fills in `stored` for the columns that a format asks about. `sample` tells what the sink's first rows have shown. */
export function withStoredTypes(
  schema: Schema,
  which: 'untyped' | 'all' | undefined,
  setting: Setting,
  sample?: (name: string) => Findings,
): Schema {
  if (!which) return schema
  const columns = schema.columns.map((column) => ({
    ...column,
    stored: which === 'all' ? storedOf(column, setting, sample?.(column.name)) : storedOfText(column, setting),
  }))
  return { ...schema, columns }
}

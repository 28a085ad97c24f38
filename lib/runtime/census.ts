import { allDecoded } from '../component/format.js'
import type { Output } from '../component/operator.js'
import type { Batch } from '../data/batch.js'
import type { Declarations } from '../data/declared/declared.js'
import { type Judgement, judge, mergeJudgements, noJudgement } from '../data/judge/judge.js'
import { Inquiry, type Knowledge } from '../plan/knowledge.js'
import { bindSource } from '../plan/source-step.js'
import type { Decoder, Job } from './job.js'

/** What to find out about every row of a source, as plain data. */
export interface CensusForm {
  source: string
  known: Knowledge
  declarations: Declarations
  /** The columns whose values are judged. */
  judged: readonly string[] | 'all'
}

export interface CensusReturn {
  fields: string[]
  judgements: Map<string, Judgement>
}

/** Lists a batch's fields, and judges its columns as the source would emit them. */
export function censusTaker({ source, known, declarations, judged }: CensusForm): (batch: Batch) => CensusReturn {
  const knowledge = new Map([[source, known]])
  const setting = { params: new Map(), knowledge, startedAt: 0, functions: [], inquiry: new Inquiry() }
  const step = bindSource(source, declarations, true, setting)
  const wanted = judged === 'all' ? undefined : new Set(judged)
  return (batch) => {
    const judgements = new Map<string, Judgement>()
    const emit: Output['emit'] = (_port, { columns, rows }) => {
      for (const [name, vector] of columns) {
        if (wanted?.has(name) ?? true)
          judgements.set(name, mergeJudgements(judgements.get(name) ?? noJudgement, judge(vector, rows)))
      }
    }
    // The run itself reports the rows that fail.
    if (wanted?.size !== 0 && batch.rows.length > 0) step.push(batch, { emit, fail() {} } as unknown as Output)
    return { fields: [...batch.columns.keys()], judgements }
  }
}

export function censusJob(format: Decoder | undefined, form: CensusForm): Job<CensusReturn[]> {
  const take = censusTaker(form)
  return { format, keepsBatch: false, process: (first) => Array.from(allDecoded(first), ({ batch }) => take(batch)) }
}

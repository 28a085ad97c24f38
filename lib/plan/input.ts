import { Fault, type FaultDetails } from '../component/errors.js'
import type { Input } from '../component/operator.js'
import type { Column, Schema, Stored } from '../component/schema.js'
import { judge, noJudgement } from '../data/judge/judge.js'
import { foldName } from '../data/names.js'
import { compileCondition, compileExpression } from '../expression/index.js'
import { ExpressionError, type Place, type Scope } from '../expression/scope.js'
import { ColumnFinder } from './column-finder.js'
import type { Consumers } from './graph.js'
import type { Setting } from './setting.js'
import { withStoredTypes } from './stored-types.js'

/** The stage that an `Input` is made for. */
export interface Reader {
  id: string
  options: Record<string, unknown>
  endless: boolean
  resumes: boolean
  consumers?: Consumers
  locate?(expression: FaultDetails['expression']): FaultDetails
}

/** Where `text` stands in some options, so that a fault in it can be shown in its job file. */
function pathTo(text: string, value: unknown): PropertyKey[] | undefined {
  if (value === text) return []
  if (typeof value !== 'object' || value === null) return undefined
  for (const [key, item] of Object.entries(value)) {
    const path = pathTo(text, item)
    if (path) return [Array.isArray(value) ? Number(key) : key, ...path]
  }
  return undefined
}

/** Asks for the fields of the sources that leave a schema open, if they can all be read twice. */
export function askForAllFields({ openAt = [] }: Schema, { knowledge, inquiry }: Setting, withVerdicts: boolean): void {
  const unseen = openAt.filter((id) => !knowledge.get(id)?.complete)
  for (const id of unseen.every((each) => knowledge.get(each)?.rereadable) ? unseen : []) {
    inquiry.ask(id).allFields = true
    inquiry.ask(id).allVerdicts ||= withVerdicts
  }
}

export function makeInput(reader: Reader, schema: Schema, setting: Setting): Input {
  const { id, options, endless, resumes } = reader
  const finder = new ColumnFinder(id, schema, setting)

  function compile<T>(text: string, compiler: (scope: Scope) => T): T {
    const { locate } = reader
    const path = locate ? undefined : pathTo(text, options)
    const at = (place: Place): FaultDetails => ({ path, expression: { text, place }, ...locate?.({ text, place }) })
    if (setting.functions.some(({ name }) => foldName(text).includes(foldName(name)))) {
      setting.inquiry.mainThreadOnly.add(id)
    }
    try {
      return compiler({
        column(name, place) {
          try {
            return finder.find(name, at(place))
          } catch (thrown) {
            // The compiler adds advice of its own to an `ExpressionError`.
            throw thrown instanceof Fault ? new ExpressionError(thrown.message, place, thrown.details.hint) : thrown
          }
        },
        hasColumn: (name) => finder.has(name),
        params: setting.params,
        functions: setting.functions,
        now: () => 1000 * (endless ? Date.now() : setting.startedAt),
      })
    } catch (thrown) {
      if (!(thrown instanceof ExpressionError)) throw thrown
      throw new Fault(thrown.message, { hint: thrown.hint, ...at(thrown.place) })
    }
  }

  return {
    stage: id,
    schema,
    endless,
    resumes,
    column: (name) => finder.find(name, { path: pathTo(name, options) }),
    compileCondition: (text, settings) => compile(text, (scope) => compileCondition(text, scope, settings)),
    compileColumn(name, text) {
      const { type, carries, run } = compile(text, (scope) => compileExpression(text, scope))
      const origins = carries.flatMap((carried) => finder.describe(carried)?.origins ?? [])
      const column: Column = origins.length > 0 ? { name, type, origins } : { name, type }
      const { formerType, unites } = (type === 'json' && carries.length === 1 && finder.describe(carries[0])) || {}
      return { column: { ...column, ...(formerType && { formerType }), ...(unites && { unites }) }, run }
    },
    needAllColumns: () => askForAllFields(schema, setting, false),
    stored(name, sample) {
      const bound = finder.find(name, {})
      const judgement = sample ? judge(bound.vector(sample), sample.rows) : noJudgement
      const one = { columns: [finder.describe(bound.name) ?? { name, type: bound.type }] }
      return withStoredTypes(one, 'all', setting, () => ({ judgement, complete: false })).columns[0].stored as Stored
    },
    with: (changed) => makeInput(reader, changed, setting),
    locating: (locate) => makeInput({ ...reader, locate }, schema, setting),
    isAttached: (port) => reader.consumers?.has(port) ?? false,
  }
}

import { Fault } from '../component/errors.js'
import type { Step } from '../component/operator.js'
import type { Column, Schema } from '../component/schema.js'
import { type Batch, columnOf } from '../data/batch.js'
import { jsonCells } from '../data/json-cells.js'
import { namesMatching, suggestName } from '../data/names.js'
import type { Fail } from '../data/problem.js'
import { read } from '../data/read.js'
import { narrowPieces } from '../data/sparse.js'
import { respelled } from '../data/spellings.js'
import { type DeclarableType, isNumeric, type Notation, plainNotation } from '../data/types.js'
import type { Vector } from '../data/vector.js'
import { notationOf } from './column-finder.js'
import type { Knowledge } from './knowledge.js'
import type { Setting } from './setting.js'
import type { Declarations } from './stage-options.js'
import { align } from './union.js'

/** The declaration that applies to each of a source's columns, by the column's own name. */
export function declarationsFor(declarations: Declarations, names: readonly string[], open: boolean) {
  return new Map(
    Object.entries(declarations).map(([name, declared]) => {
      const [match = open ? name : undefined] = namesMatching(name, names)
      if (match === undefined) {
        const hint = suggestName(name, names, 'columns')
        throw new Fault(`unknown column ${name}`, { hint, path: ['columns', name] })
      }
      return [match, typeof declared === 'string' ? { type: declared } : declared]
    }),
  )
}

function traced(stage: string, column: Column): Column {
  return { ...column, [column.type === 'untyped' ? 'origins' : 'copies']: [{ stage, column: column.name }] }
}

/** The notations that expressions have asked for, made more exact by those that stored types rest on. */
function notationsOf({ notations, verdicts }: Knowledge): Map<string, Notation> {
  const all = new Map(notations)
  for (const [name, { notation }] of verdicts) {
    if (notation.decimal || notation.dateOrder) all.set(name, { ...(all.get(name) ?? plainNotation), ...notation })
  }
  return all
}

function schemaAsRead(id: string, { schema, open, fields, complete }: Knowledge): Schema {
  if (schema)
    return { ...schema, openAt: open ? [id] : undefined, columns: schema.columns.map((column) => traced(id, column)) }
  // A source with no rows rules out no name.
  const openAt = complete && fields.length > 0 ? undefined : [id]
  return { columns: fields.map((name) => traced(id, { name, type: 'json' })), openAt, recordOrder: true }
}

function declare(vector: Vector, type: DeclarableType, batch: Batch, fail: Fail): Vector {
  // Text needs no decoding to be checked.
  if (type === 'text' && vector.kind === 'spans' && vector.syntax === 'csv') return { ...vector, type }
  const { rows, size } = batch
  return type === 'json' ? jsonCells(vector, rows, size, fail) : read(vector, type, rows, size, fail)
}

/** What a source does to each batch that it has read: it attaches the settled notations and checks declared types. */
export function bindSource(id: string, declarations: Declarations, aligns: boolean, setting: Setting): Step {
  const known = setting.knowledge.get(id) as Knowledge
  const asRead = schemaAsRead(id, known)
  const columns = new Map(asRead.columns.map((column) => [column.name, column]))
  const declared = declarationsFor(declarations, [...columns.keys()], !known.schema)
  for (const [name, { type }] of declared) {
    const column = columns.get(name)
    if (column && isNumeric(type) && type !== 'bool') notationOf(column, setting)
    columns.set(name, traced(id, { name, type }))
  }
  const notations = notationsOf(known)

  return {
    parallel: true,
    schemas: { out: { ...asRead, hidden: known.hidden, columns: [...columns.values()] } },
    push(read, out) {
      const batch = aligns && known.schema ? align(read, asRead) : read
      const vectors = new Map(declared.size === 0 ? batch.columns : respelled(batch, [...declared.keys()]))
      const cellsOf = (name: string) => columnOf({ ...batch, columns: vectors }, name)
      for (const [name, notation] of notations) vectors.set(name, { ...cellsOf(name), notation } as Vector)
      for (const [name, { type }] of declared) {
        const fail: Fail = (row, problem) => out.fail(row, problem.in(name))
        vectors.set(name, declare(cellsOf(name), type, batch, fail))
      }
      for (const piece of narrowPieces({ ...batch, columns: vectors })) out.emit('out', piece)
    },
  }
}

import { faultIn } from '../component/declarations.js'
import type { Step } from '../component/operator.js'
import type { Column, Schema } from '../component/schema.js'
import { columnOf } from '../data/batch.js'
import { type Declarations, type Declared, isMasked, isQuantity } from '../data/declared/declared.js'
import { columnReader } from '../data/declared/read-column.js'
import { namesMatching, suggestName } from '../data/names.js'
import type { Fail } from '../data/problem.js'
import { narrowPieces } from '../data/sparse.js'
import { respelled } from '../data/spellings.js'
import { isNumeric, type Notation, plainNotation } from '../data/types.js'
import type { Vector } from '../data/vector.js'
import { notationOf } from './column-finder.js'
import type { Knowledge } from './knowledge.js'
import type { Setting } from './setting.js'
import { align } from './union.js'

function byPlace({ length, where }: Declared): string {
  if (length !== undefined) return ' For fixed-width text, set format to fixed.'
  return where ? ' To go by place and not by name, give each field a position.' : ''
}

/** The declaration that applies to each of a source's columns, by the column's own name. */
export function declarationsFor(declarations: Declarations, names: readonly string[], open: boolean) {
  return new Map(
    Object.entries(declarations).map(([name, declared]) => {
      const [match = open ? name : undefined] = namesMatching(name, names)
      if (match === undefined) {
        throw faultIn(name, declared, `unknown column ${name}`, suggestName(name, names, 'columns') + byPlace(declared))
      }
      return [match, declared]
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

/** The columns that the flow reads as numbers say more than a format's first look does. */
function showsCommas({ notation }: Schema, notations: Iterable<Notation>, declared: Iterable<Declared>): boolean {
  const marks = [
    ...Array.from(notations, ({ natural, decimal }) => natural === 'decimal' && decimal),
    ...Array.from(declared, ({ type, decimal, group }) => isQuantity(type) && (decimal ?? (group === '.' && ','))),
  ]
  if (notation?.decimal === ',' || notation?.decimal === '.') return notation.decimal === ','
  return !marks.includes('.') && (marks.includes(',') || notation?.showsCommas === true)
}

function schemaAsRead(id: string, { schema, open, fields, complete }: Knowledge): Schema {
  if (schema)
    return { ...schema, openAt: open ? [id] : undefined, columns: schema.columns.map((column) => traced(id, column)) }
  // A source with no rows rules out no name.
  const openAt = complete && fields.length > 0 ? undefined : [id]
  return { columns: fields.map((name) => traced(id, { name, type: 'json' })), openAt, recordOrder: true }
}

/** What a source does to each batch that it has read: it attaches the settled notations and checks declared types. */
export function bindSource(id: string, declarations: Declarations, aligns: boolean, setting: Setting): Step {
  const known = setting.knowledge.get(id) as Knowledge
  const asRead = schemaAsRead(id, known)
  const columns = new Map(asRead.columns.map((column) => [column.name, column]))
  const declared = declarationsFor(declarations, [...columns.keys()], !known.schema)
  for (const [name, declaration] of declared) {
    const column = columns.get(name)
    const { type = column?.type ?? 'json' } = declaration
    if (column && isNumeric(type) && type !== 'bool' && !isMasked(declaration)) notationOf(column, setting)
    if (declaration.type || !column) columns.set(name, traced(id, { name, type }))
  }
  const notations = notationsOf(known)
  const notation = { ...asRead.notation, showsCommas: showsCommas(asRead, notations.values(), declared.values()) }
  const source = { ...asRead.notation, isWorkbook: asRead.workbook !== undefined }
  const readers = Array.from(declared, ([name, declaration]) => [name, columnReader(declaration, source)] as const)

  return {
    parallel: true,
    schemas: { out: { ...asRead, notation, hidden: known.hidden, columns: [...columns.values()] } },
    push(read, out) {
      const batch = aligns && known.schema ? align(read, asRead) : read
      const vectors = new Map(declared.size === 0 ? batch.columns : respelled(batch, [...declared.keys()]))
      const cellsOf = (name: string) => columnOf({ ...batch, columns: vectors }, name)
      for (const [name, notation] of notations) vectors.set(name, { ...cellsOf(name), notation } as Vector)
      for (const [name, readColumn] of readers) {
        const fail: Fail = (row, problem) => out.fail(row, problem.in(name))
        vectors.set(name, readColumn(cellsOf(name), batch, fail))
      }
      for (const piece of narrowPieces({ ...batch, columns: vectors })) out.emit('out', piece)
    },
  }
}

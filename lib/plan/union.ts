import { type Column, namesOf, type Schema } from '../component/schema.js'
import type { Batch } from '../data/batch.js'
import { namesMatching } from '../data/names.js'
import { respelled } from '../data/spellings.js'
import { repeated, type Vector, valuesOf } from '../data/vector.js'

function unite(lists: (readonly Column[])[]): Column[] {
  const united = new Map<string, Column>()
  for (const columns of lists) {
    // A name that this input has in its exact spelling is not free for another of its columns.
    const free = [...united.keys()].filter((name) => !columns.some((column) => column.name === name))
    for (const column of columns) {
      const name = united.has(column.name) ? column.name : (namesMatching(column.name, free)[0] ?? column.name)
      if (free.includes(name)) free.splice(free.indexOf(name), 1)
      const before = united.get(name)
      united.set(name, before ? merge(before, column) : column)
    }
  }
  // A column that some input lacks gets nulls, which its own schema may not allow.
  const isInAll = (name: string) => lists.every((columns) => columns.some((column) => column.name === name))
  return Array.from(united.values(), (column) =>
    column.avro && !isInAll(column.name) ? { ...column, avro: undefined } : column,
  )
}

/** Where the types differ, each row keeps its own, as in a `json` column. */
function merge(a: Column, b: Column): Column {
  const origins = a.origins || b.origins ? [...(a.origins ?? []), ...(b.origins ?? [])] : undefined
  const copies = a.copies && b.copies && !a.formerType && !b.formerType ? [...a.copies, ...b.copies] : undefined
  const type = a.type === b.type ? a.type : 'json'
  const isSameField = a.avro?.field === b.avro?.field && a.avro?.source.schema === b.avro?.source.schema
  const avro = isSameField && !a.formerType && !b.formerType ? a.avro : undefined
  const unites = type === 'json' ? [...partsOf(a), ...partsOf(b)] : undefined
  return { name: a.name, type, origins, copies, avro, unites, presumed: a.presumed && b.presumed }
}

/** Below user code, what was a column's type is only its former one. */
function partsOf({ type, formerType, unites }: Column): NonNullable<Column['unites']> {
  if (!unites) return [{ type, formerType }]
  return formerType ? unites.map((part) => ({ type, formerType: part.formerType ?? part.type })) : unites
}

/** An input whose rows bring their own fields may have any column of the others, with values of any kind. */
function withUnseen({ columns, openAt, removed = [] }: Schema, all: readonly Column[]): readonly Column[] {
  if (!openAt) return columns
  const ruledOut = [...columns.map(({ name }) => name), ...removed]
  const unseen = all.filter(({ name }) => namesMatching(name, ruledOut).length === 0)
  return [...columns, ...unseen.map(({ name }): Column => ({ name, type: 'json', presumed: true }))]
}

/** The schema of several inputs together: their columns lined up by name in any letter case, in first-seen order. */
export function unionOf(schemas: readonly Schema[]): Schema {
  if (schemas.length === 1) return schemas[0]
  const openAt = [...new Set(schemas.flatMap((schema) => schema.openAt ?? []))]
  const isOpen = schemas.some((schema) => schema.openAt)
  const known = unite(schemas.map((schema) => schema.columns))
  return {
    columns: isOpen ? unite(schemas.map((schema) => withUnseen(schema, known))) : known,
    hidden: unite(schemas.map((schema) => schema.hidden ?? [])),
    openAt: isOpen ? openAt : undefined,
    delimiter: schemas.find((schema) => schema.delimiter)?.delimiter,
    notation: (schemas.find((schema) => schema.notation?.decimal === 'either') ?? schemas[0])?.notation,
    workbook: schemas.find((schema) => schema.workbook)?.workbook,
    recordOrder: schemas.some((schema) => schema.recordOrder),
    keepsText: schemas.some((schema) => schema.keepsText),
  }
}

/** Gives a batch from one input of a union the union's columns, with null in those that it lacks. Records may lack fields. */
export function align(batch: Batch, schema: Schema): Batch {
  const own = respelled(batch, namesOf(schema))
  const columns = new Map<string, Vector>()
  for (const { name, type, presumed } of schema.columns) {
    // A field that no row has still takes its place, or the order of columns would depend on the batch.
    const mayLack = presumed || type === 'json'
    columns.set(name, own.get(name) ?? (mayLack ? valuesOf('json', []) : repeated(type, null, batch.size)))
  }
  return { ...batch, columns: new Map([...columns, ...own]) }
}

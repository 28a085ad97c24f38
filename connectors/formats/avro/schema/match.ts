import { Fault } from '../../../../lib/component/errors.js'
import type { Column } from '../../../../lib/component/schema.js'
import { namesMatching, suggestName } from '../../../../lib/data/names.js'
import { avroName } from './derive.js'
import type { AvroSchema } from './schema.js'
import { allowsNull, defaultOf } from './shape.js'

/** The column for each field: by its name, in any letter case or as Avro would spell it, or else by an alias. */
export function matchColumns({ fields, shape }: AvroSchema, names: readonly string[]): (string | undefined)[] {
  if (shape.kind !== 'record' && names.length === 1) return [names[0]]
  const free = new Set(names)
  const exact = fields.map(({ column }) => (free.delete(column) ? column : undefined))
  return fields.map(({ column, name, json }, i) => {
    if (exact[i] !== undefined) return exact[i]
    const wanted = [column, name, ...((json.aliases ?? []) as string[])]
    const match = [...free].find((own) => [own, avroName(own)].some((each) => namesMatching(each, wanted).length > 0))
    free.delete(match as string)
    return match
  })
}

/** Refuses columns that no row could be written from. Those of JSON and objects vary, so their rows fail one by one. */
export function checkColumns(schema: AvroSchema, columns: readonly Column[]): void {
  const names = columns.map(({ name }) => name)
  const matched = matchColumns(schema, names)
  const stray = columns.find(({ name, type, avro }) => (type !== 'json' || avro) && !matched.includes(name))
  if (stray) {
    const fields = schema.fields.map(({ name }) => name)
    const hint = `${suggestName(stray.name, fields, 'fields')} Rename or drop the column, or add the field.`
    throw new Fault(`the schema has no field for the column ${stray.name}`, { hint, path: ['schema'] })
  }
  const unfilled = schema.fields.find(
    ({ shape }, i) => matched[i] === undefined && defaultOf(schema.shape, i) === undefined && !allowsNull(shape),
  )
  if (unfilled && names.length > 0) {
    const hint = `${suggestName(unfilled.name, names, 'columns')} Derive the column, or give the field a default.`
    throw new Fault(`no column fills the schema's field ${unfilled.name}`, { hint, path: ['schema'] })
  }
}

// A sink's `columns` and `layout`, as a format around any other.

import { faultIn } from '../component/declarations.js'
import { encodingAfter } from '../component/encoding-after.js'
import { Fault } from '../component/errors.js'
import type { Encoder, Format } from '../component/format.js'
import type { Input } from '../component/operator.js'
import { type Column, namesOf, type Stored } from '../component/schema.js'
import { type Batch, columnOf } from '../data/batch.js'
import { type Declarations, type Declared, inOrder } from '../data/declared/declared.js'
import { columnWriter } from '../data/declared/write-column.js'
import { namesMatching, suggestName } from '../data/names.js'
import type { Fail } from '../data/problem.js'
import { type DeclarableType, isNumeric } from '../data/types.js'
import { repeated, type Vector } from '../data/vector.js'
import type { SinkStage } from './stage.js'

type Options = Record<string, unknown>

interface Written {
  column: Column
  vector(batch: Batch, fail: Fail): Vector
}

/** The digits that a decimal is stored with, where its column has shown none. */
const ROOMY = { digits: 29, scale: 9 }

/** A layout gives all the columns and their order. `columns` alone only changes some. */
const isWhole = ({ columns }: Options) => Object.values(columns as Declarations).some(({ where }) => where)

function storedAs(type: DeclarableType, shown: Stored | undefined): Stored {
  if (type !== 'decimal') return { type }
  return shown?.type === 'decimal' && shown.digits ? shown : { type, ...ROOMY }
}

function written(name: string, declared: Declared, input: Input, spells: boolean, decimal: unknown): Written {
  const names = namesOf(input.schema)
  const [match] = namesMatching(name, names)
  // With no rows, nothing has shown which fields there are.
  if (match === undefined && declared.default === undefined && names.length > 0) {
    const hint = `${suggestName(name, names, 'columns')} A field that the rows lack needs a default.`
    throw faultIn(name, declared, `unknown column ${name}`, hint)
  }
  const found = input.schema.columns.find((column) => column.name === match)
  const from = found && input.column(found.name)
  if (declared.type && isNumeric(declared.type) && declared.type !== 'bool') from?.notation()
  const { type, write } = columnWriter(declared, spells, decimal as string | undefined)
  const column: Column = type
    ? { name, type, stored: storedAs(type, found?.stored) }
    : { type: 'text', stored: { type: 'text' }, ...found, name, avro: undefined }
  return {
    column,
    vector(batch, fail) {
      const cells = from?.vector(batch) ?? repeated('text', null, batch.size)
      return write(cells, batch, (row, problem) => fail(row, problem.in(name)))
    },
  }
}

function columnsWritten(options: Options, input: Input, spells: boolean): Written[] {
  const declared = inOrder(options.columns as Declarations)
  const fields = declared.map(([name, each]) => written(name, each, input, spells, options.decimal))
  const names = namesOf(input.schema)
  const byInput = new Map(fields.map((field) => [namesMatching(field.column.name, names)[0], field]))
  if (!isWhole(options)) {
    const asItIs = (column: Column): Written => ({ column, vector: (batch) => columnOf(batch, column.name) })
    const all = input.schema.columns.map((column) => byInput.get(column.name) ?? asItIs(column))
    return [...new Set([...all, ...fields])]
  }
  const strays = names.filter((name) => !byInput.has(name))
  if (strays.length === 0) return fields
  const hint = "List each among the layout's fields or added fields, or drop it before the sink."
  throw new Fault(`the layout has no field for ${strays.join(', ')}`, { hint, path: ['layout'] })
}

/** Notes the rows that a column cannot be written for, so that the format leaves them out. */
function prepared(batch: Batch, columns: Written[], fail: Fail): Batch {
  const failed = new Set<number>()
  const note: Fail = (row, problem) => {
    failed.add(row)
    fail(row, problem)
  }
  const vectors = new Map(columns.map(({ column, vector }) => [column.name, vector(batch, note)]))
  return {
    ...batch,
    columns: vectors,
    rows: failed.size > 0 ? batch.rows.filter((row) => !failed.has(row)) : batch.rows,
  }
}

export function laidOut(format: Format): Format {
  const { writing } = format
  function bind(options: Options, input: Input, shared: unknown): Encoder {
    const columns = columnsWritten(options, input, format.text)
    const schema = {
      ...input.schema,
      columns: columns.map(({ column }) => column),
      openAt: undefined,
      recordOrder: false,
    }
    const encoder = writing.bind(options, input.with(schema), shared)
    return encodingAfter(encoder, (batch, fail) => prepared(batch, columns, fail))
  }
  return { ...format, writing: { ...writing, fixedColumns: true, bind } }
}

export function laidOutPart({ definition, module, options }: NonNullable<SinkStage['format']>, { columns }: Options) {
  return {
    definition: laidOut(definition as Format),
    module: module && { ...module, laidOut: true },
    options: { ...options, columns },
  }
}

import { withName } from '../data/names.js'
import type { DeclarableType, Notation, Type } from '../data/types.js'

export interface SourceColumn {
  stage: string
  column: string
}

export interface Column {
  name: string
  type: Type
  /** The source columns whose untyped text can reach this one. Their samples say how it is read. */
  origins?: readonly SourceColumn[]
  /** Every value is an unchanged one from these typed source columns, unless `formerType` tells of user code. */
  copies?: readonly SourceColumn[]
  /** For a `json` column below user code: the type that its unchanged values still have. */
  formerType?: Type
  /** For a `json` column that a union has made: what it was in each input. */
  unites?: readonly Pick<Column, 'type' | 'formerType'>[]
  /** User code may have removed this column, which only its rows can tell. */
  presumed?: boolean
  /** The one type that holds its values with no loss. The engine sets it for a format that stores types. */
  stored?: Stored
  /** The Avro schema that it was read with and its field's place there, for a sink to keep. */
  avro?: { source: { schema: string; codec?: string }; field: number }
  /** The Parquet field that it was read from, for a sink to keep, and the type that holds any value of it. */
  parquet?: { field: unknown; stored: Stored }
}

export interface Stored {
  /** `json` stands for nested data, and for values of several kinds. */
  type: DeclarableType
  /** For a decimal: the most digits before the point, and after it. */
  digits?: number
  scale?: number
  /** For a decimal: some value has more digits than a float keeps. */
  long?: boolean
}

/** What is known about a port's rows before any has moved. */
export interface Schema {
  columns: readonly Column[]
  /** The stages above whose rows may bring more columns than these, as objects and JSON records can. */
  openAt?: readonly string[]
  /** Names that such rows cannot have, as a stage has removed them. */
  removed?: readonly string[]
  /** Readable by name, but not part of the row. */
  hidden?: readonly Column[]
  /** The values that `_link` can have. */
  links?: readonly string[]
  /** The delimiter of the CSV that these rows came from, for a sink to keep. */
  delimiter?: string
  /** What a source's options and format say about its untyped text, before any is sampled. */
  notation?: Partial<Pick<Notation, 'decimal' | 'dateOrder'>> & {
    /** Its numbers have shown decimal commas, for a sink to keep. */
    showsCommas?: boolean
  }
  /** For rows from one workbook: its sheets, the one that was read, and the letters of each column there. */
  workbook?: { sheets: readonly string[]; sheet: string; letters: ReadonlyMap<string, string> }
  /** The source's untyped columns are stored as text, whatever they hold. */
  keepsText?: boolean
  /** No stage has set an order of columns, so each record keeps the order of its own fields. */
  recordOrder?: boolean
}

export const namesOf = (schema: Schema): string[] => schema.columns.map((column) => column.name)

/** The schema of batches that `withColumn` has been applied to. */
export function schemaWith(schema: Schema, column: Column): Schema {
  const byName = new Map(schema.columns.map((each) => [each.name, each]))
  return { ...schema, columns: [...withName(byName, column.name, column).values()] }
}

/** The schema of rows that user code in `stage` has made from rows of `schema`. */
export function schemaAfterUserCode(schema: Schema, stage: string): Schema {
  const columns = schema.columns.map(
    (column): Column => ({ ...column, type: 'json', formerType: column.formerType ?? column.type, presumed: true }),
  )
  return { ...schema, columns, openAt: [stage], removed: undefined, recordOrder: false }
}

/** The hidden columns of rows that have `origin.messages`. */
export const messageColumns = (keyType: 'text' | 'json' | 'bytes'): Column[] => [
  { name: '_topic', type: 'text' },
  { name: '_partition', type: 'int' },
  { name: '_offset', type: 'int' },
  { name: '_key', type: keyType },
  { name: '_timestamp', type: 'timestamp' },
  { name: '_headers', type: 'json' },
]

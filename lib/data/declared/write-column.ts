import type { Batch } from '../batch.js'
import { datePrinter } from '../mask/print-date.js'
import { numberPrinter } from '../mask/print-number.js'
import { type Fail, Problem, quoted } from '../problem.js'
import { read } from '../read.js'
import { printedBy } from '../text-cells.js'
import { type DeclarableType, isNumeric } from '../types.js'
import { type Vector, valuesOf } from '../vector.js'
import { type Declared, isQuantity, maskOf } from './declared.js'
import { type ColumnReader, columnReader, defaultOf, withDefault } from './read-column.js'

function withMarker(vector: Vector, markers: readonly string[], { rows, size }: Batch, fail: Fail): Vector {
  const { values } = read(vector, 'text', rows, size, fail)
  const marked = valuesOf('text', new Array(size))
  for (const row of rows) {
    const text = (values[row] ?? null) as string | null
    if (text && markers.includes(text))
      fail(row, new Problem('unwritable', `${quoted(text)} would be read back as null`))
    marked.values[row] = text ?? markers[0]
  }
  return marked
}

/**
 * Compiles all that is declared of a sink's column, and gives the type that it then has. Only a format that `spells` its
 * values takes masks and null markers. `decimal` is the mark of the whole file.
 */
export function columnWriter(
  declared: Declared,
  spells: boolean,
  decimal: string | undefined,
): { type: DeclarableType | undefined; write: ColumnReader } {
  const { type, nullValues: [marker] = [] } = declared
  const hasMarks =
    isQuantity(type) && (declared.decimal !== undefined || declared.group === '.' || Boolean(declared.precision))
  const mask = spells && (declared.mask !== undefined || hasMarks) ? maskOf(declared, decimal) : undefined
  // The rows are spelled as their source had them, and only the default as this column will be.
  const isTyped = type !== undefined && isNumeric(type)
  const fallback = isTyped ? defaultOf(declared, {}) : null
  const readColumn = columnReader(isTyped ? { type } : { type, trim: declared.trim, default: declared.default }, {})
  const marks = spells && Boolean(marker)
  return {
    type: mask || marks ? 'text' : type,
    write(cells, batch, fail) {
      let vector = readColumn(cells, batch, fail)
      if (vector.kind === 'numbers') vector = withDefault(vector, fallback, batch.rows)
      if (vector.kind === 'numbers' && mask) {
        const print = Array.isArray(mask) ? datePrinter(vector, mask) : numberPrinter(vector, mask)
        vector = printedBy(print, vector, batch.rows)
      }
      return marks ? withMarker(vector, declared.nullValues ?? [], batch, fail) : vector
    },
  }
}

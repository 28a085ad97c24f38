// libsql takes several times as long to hand cells over as SQLite does to find them. So where all of a result is to be
// held anyway, SQLite gathers each column into one JSON array.

import { isUtf8 } from 'node:buffer'
import { viewOf } from '../../../lib/data/byte-writer.js'
import { COMMA, QUOTE, skipString } from '../../../lib/data/json-scan.js'
import type { Type } from '../../../lib/data/types.js'
import { type Spans, type Values, valuesOf } from '../../../lib/data/vector.js'

const POINT = 0x2e
const LETTER_N = 0x6e

const storedAs: Partial<Record<Type, 'text' | 'integer'>> = {
  text: 'text',
  date: 'text',
  timestamp: 'text',
  int: 'integer',
  bool: 'integer',
}

/** SQLite's JSON would round a float to 15 digits, and take what its own functions gave for JSON and not for text. */
const exactly = (cell: string) => `CASE typeof(${cell}) WHEN 'text' THEN ${cell} || ''
  WHEN 'real' THEN iif(abs(${cell}) < 9e999, json(format('%!.17e', ${cell})), ${cell}) ELSE ${cell} END`

/** The aggregate for a column. JSON has no blobs, so they are left out, and the array is then too short. */
export const gathering = (cell: string, type: Type): string =>
  `CAST(json_group_array(${storedAs[type] ? cell : exactly(cell)}) FILTER (WHERE (${cell} >= x'') IS NOT 1) AS BLOB)`

/** Gives false unless there are `size` items, each null or else a text or an integer, as `isText` says. */
function findItems(bytes: Uint8Array, isText: boolean, size: number, bounds: Int32Array): boolean {
  const view = viewOf(bytes)
  const last = bytes.length - 1
  let at = 0
  for (let row = 1; row <= size; row++) {
    if (++at >= last) return false
    if (bytes[at] === LETTER_N) at += 4
    else if ((bytes[at] === QUOTE) !== isText) return false
    else if (isText) at = skipString(bytes, view, at + 1, last)
    else for (; at < last && bytes[at] !== COMMA; at++) if (bytes[at] === POINT) return false
    if (at < 0) return false
    bounds[row] = at
  }
  return true
}

function parsed(array: Buffer, size: number): Values | undefined {
  const text = array.toString()
  const mayPassSafeIntegers = /\d{16}[,\]]/.test(text)
  const values: unknown[] = mayPassSafeIntegers ? [] : JSON.parse(text)
  return values.length === size ? valuesOf('json', values) : undefined
}

/** The cells in what `gathering` gave. Gives nothing if one is out of the ordinary, and has to be read on its own. */
export function gatheredCells(array: Buffer, type: Type, size: number): Spans | Values | undefined {
  if (!isUtf8(array)) return undefined
  if (!storedAs[type]) return parsed(array, size)
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.length)
  const bounds = new Int32Array(size + 1)
  if (!findItems(bytes, storedAs[type] === 'text', size, bounds)) return undefined
  const layout = { bytes, bounds, stride: 1, offset: 0, delimiter: COMMA, nulls: undefined, notation: undefined }
  return { kind: 'spans', type: type === 'text' ? type : 'json', syntax: 'json', ...layout }
}

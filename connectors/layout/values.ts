// A layout's files hold only text. What does not look like its kind of value stays text, for validation to refuse.

import { typeNames } from '../../lib/component/declarations.js'
import { convert } from '../../lib/data/convert.js'
import { namesMatching } from '../../lib/data/names.js'
import { isRow } from '../../lib/data/objects.js'

const whole = (text: string) => (/^\s*\d{1,15}(\.0*)?\s*$/.test(text) ? Number(text) : text)

/** Pentaho writes -1 for a measure that a field does not have. */
const measure = (text: string) => (text.trim() === '-1' ? undefined : whole(text))

const word = (text: string) => text.trim().toLowerCase()

const readers: Record<string, (text: string) => unknown> = {
  version: whole,
  skip: whole,
  maxRecordBytes: whole,
  position: measure,
  length: measure,
  precision: measure,
  sheet: (text) => (text.length < 3 ? whole(text) : text),
  name: (text) => text.trim(),
  type: (text) => namesMatching(text.trim(), typeNames).at(-1) ?? text,
  trim: (text) => ({ true: 'both', false: 'none' })[word(text)] ?? word(text),
  format: word,
  totals: word,
  shortLines: word,
  lengthsIn: word,
  dateOrder: word,
  delimiter: (text) => (word(text) === 'tab' ? '\t' : text),
  nullValues: (text) => [text],
  header(text) {
    const truth = convert(text, 'text', 'bool')
    return typeof truth === 'boolean' ? truth : text
  },
}

/** These mean something when they are empty, or are then a slip that must be reported. */
const keptEmpty = ['mask', 'quote', 'group', 'name']

function withOwnValues(given: unknown): unknown {
  if (!isRow(given)) return given
  const entries = Object.entries(given).map(([key, value]) => {
    if (value === null || value === '') return [key, keptEmpty.includes(key) ? '' : undefined]
    return [key, typeof value === 'string' && Object.hasOwn(readers, key) ? readers[key](value) : value]
  })
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined))
}

export function withValues(content: Record<string, unknown>): Record<string, unknown> {
  const parts = Object.entries(withOwnValues(content) as object)
  const read = (part: unknown) => (Array.isArray(part) ? part.map(withOwnValues) : withOwnValues(part))
  return Object.fromEntries(parts.map(([key, part]) => [key, read(part)]))
}

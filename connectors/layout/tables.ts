// A layout as tables: one of fields, one of the file's options, and one of added fields. Each is known by its heading.

import { Fault } from '../../lib/component/errors.js'
import { isTotalsRow } from '../formats/csv/totals.js'
import { lettersOf } from '../formats/xlsx/address.js'
import {
  fieldProperties,
  fileOptions,
  fold,
  headsFields,
  headsOptions,
  headsSides,
  isRemark,
  propertyOf,
  sideOf,
} from './headings.js'
import type { LayoutFile } from './read.js'
import type { Sheet, SheetLine } from './sheets.js'

/** A space can be a mark, and in a mask or a default it is text. */
function valueIn(cell: string, key: string): unknown {
  if (key === 'nullValues') return cell.split(/, |[|\n]/).map((marker) => marker.trim())
  return cell.trim() === '' ? (key === 'group' || key === 'delimiter' ? cell[0] : undefined) : cell.trim()
}

/** Lists of fields often end with the length of the whole line. */
function isTotalLength({ name, length, ...rest }: Record<string, unknown>, above: Record<string, unknown>[]): boolean {
  const sum = above.reduce((total, field) => total + Number(field.length), 0)
  return Number(length) === sum && Object.keys(rest).length === 0 && isTotalsRow([String(name), String(length)])
}

class Gatherer {
  readonly content: Record<string, unknown> = {}
  readonly places = new Map<string, string>()
  private sheet!: Sheet

  constructor(private readonly name: string) {}

  addSheet(sheet: Sheet): void {
    this.sheet = sheet
    let addLine: ((line: SheetLine) => void) | undefined
    for (const [index, line] of sheet.lines.entries()) {
      const { cells } = line
      // Inside a table only a gap starts another, so that a field may be called input.
      const mayHead = !addLine || line.line > sheet.lines[index - 1].line + 1 || /^options?$/.test(fold(cells[0]))
      if (mayHead && headsFields(cells)) addLine = this.fieldTable(line)
      else if (mayHead && headsSides(cells)) addLine = (row) => this.addOptionRow(line, row)
      else if (mayHead && headsOptions(cells, sheet.lines[index + 1]?.cells))
        addLine = (row) => this.addSideRow(line, row)
      else addLine?.(line)
    }
    if (!addLine && sheet.lines.length > 0 && /^(field|file|add)/i.test(sheet.name ?? '')) {
      throw this.fault(sheet.lines[0], 0, 'this sheet has no table that a layout knows', headings)
    }
  }

  private placeOf({ line }: SheetLine, column: number): string {
    const { name: sheet } = this.sheet
    return sheet === undefined ? `${this.name}:${line}` : `${this.name}: ${sheet}!${lettersOf(column)}${line}`
  }

  private fault(line: SheetLine, column: number, message: string, hint?: string): Fault {
    return new Fault(message, { hint, excerpt: { where: this.placeOf(line, column), line: '', start: 0, end: 0 } })
  }

  private set(into: Record<string, unknown>, path: PropertyKey[], line: SheetLine, column: number): void {
    const key = path.at(-1) as string
    const value = line.cells[column] ? valueIn(line.cells[column], key) : undefined
    if (value === undefined) return
    if (Object.hasOwn(into, key)) throw this.fault(line, column, `${key} is given twice`)
    into[key] = value
    this.places.set(path.join('.'), this.placeOf(line, column))
  }

  private fieldTable(heading: SheetLine): (line: SheetLine) => void {
    const list = /add/i.test(this.sheet.name ?? '') || 'fields' in this.content ? 'added' : 'fields'
    if (list in this.content) throw this.fault(heading, 0, 'a layout has one table of fields, and one of added fields')
    const fields: Record<string, unknown>[] = []
    this.content[list] = fields
    return (line) => {
      const field: Record<string, unknown> = {}
      for (const [column, cell] of line.cells.entries()) {
        const title = heading.cells[column] ?? ''
        const key = propertyOf(title)
        if (key) this.set(field, [list, fields.length, key], line, column)
        else if (cell?.trim() && title === '') throw this.fault(line, column, 'this value has no heading', inQuotes)
        else if (cell?.trim() && !isRemark(title)) throw this.fault(heading, column, `unknown heading ${title}`, known)
      }
      if (this.sheet.name !== undefined && field.mask === '0' && !/^int/i.test(String(field.type))) {
        const hint = 'Format the cell as text and type the mask again. For a whole number, write #0.'
        throw this.fault(
          line,
          heading.cells.findIndex((cell) => propertyOf(cell) === 'mask'),
          'the mask 0 may have been 0.00',
          hint,
        )
      }
      this.places.set(`${list}.${fields.length}`, this.placeOf(line, 0))
      if (Object.keys(field).length > 0 && !isTotalLength(field, fields)) fields.push(field)
    }
  }

  private setOption(side: string, name: string, line: SheetLine, column: number): void {
    const key = fileOptions.get(fold(name)) ?? name.trim()
    this.content[side] ??= {}
    if (key === 'version') this.content.version ||= line.cells[column]
    else this.set(this.content[side] as Record<string, unknown>, [side, key], line, column)
  }

  /** Below `option, input, output`. */
  private addOptionRow({ cells }: SheetLine, line: SheetLine): void {
    const name = line.cells[cells.findIndex(sideOf) - 1] || (line.cells.find(Boolean) as string)
    for (const [column, cell] of line.cells.entries()) {
      const side = sideOf(cells[column])
      if (side) this.setOption(side, name, line, column)
      else if (cell?.trim() && column >= cells.length)
        throw this.fault(line, column, 'this value has no heading', inQuotes)
    }
  }

  /** A row that starts with `input` or `output`, below the names of options. */
  private addSideRow({ cells }: SheetLine, line: SheetLine): void {
    const first = line.cells.findIndex(Boolean)
    const side = sideOf(line.cells[first])
    if (!side) throw this.fault(line, first, 'expected input or output')
    for (const [column, name] of cells.entries()) {
      if (column > first && name && (fileOptions.has(fold(name)) || !isRemark(name)))
        this.setOption(side, name, line, column)
    }
  }
}

const headings = 'Fields stand below the headings name and type, and options below option, input and output.'
const known = `The headings are ${[...new Set(fieldProperties.values())].join(', ')} and description.`
const inQuotes = 'In CSV, a value with the delimiter in it needs quotes.'

export function layoutInSheets(sheets: Sheet[], name: string): LayoutFile {
  const gatherer = new Gatherer(name)
  for (const sheet of sheets) gatherer.addSheet(sheet)
  const { content, places } = gatherer
  if (!content.fields) throw new Fault(`${name} has no table of fields`, { hint: headings })
  return {
    content,
    locate(path) {
      const where = places.get(path.slice(0, 3).join('.')) ?? places.get(path.slice(0, 2).join('.')) ?? name
      return { where, line: '', start: 0, end: 0 }
    },
  }
}

// Turns a sheet with one rule a row into the plain data that YAML gives, and remembers each value's cell.

import { Fault } from '../../lib/component/errors.js'
import type { Host } from '../../lib/component/host.js'
import { foldName } from '../../lib/data/names.js'
import { quoted } from '../../lib/data/problem.js'
import { Findings } from './findings.js'
import type { Draft } from './load.js'
import type { Locate, Path } from './rule-set.js'
import { type Cell, excerptOf, faultIn, type Heading, type SheetRow, sheetRows } from './sheet-rows.js'

/** The rules above the first row that names a group. */
const DEFAULT_GROUP = 'rules'

const logics = new Map(Object.entries({ all: 'all', and: 'all', any: 'any', or: 'any' }))

/** A stretch up to a semicolon that is outside quotes. */
const statements = /(?:'[^']*'|"[^"]*"|\[[^\]]*\]|[‘’′][^‘’′]*[‘’′]|[^;])+/g
const assignment = /^\s*(?:"([^"]+)"|\[([^\]]+)\]|([^=]*[^=\s]))\s*=(.*)$/s
const dependency = /^\s*(.*?)(?:(?:\s*[:=]\s*|\s+)(passed|failed))?\s*$/i

export async function readSheet(location: string, options: Record<string, unknown>, host: Host): Promise<Draft> {
  const { source, rows, faults } = await sheetRows(location, options, host).catch((thrown) => {
    const { message, details } = Fault.of(thrown)
    throw details.path?.[0] === 'from' ? new Fault(message, { ...details, path: ['rules'] }) : thrown
  })
  if (rows.length === 0) throw new Fault(`${source} has no rules below its header`)
  const sheet = new Sheet(faults)
  return { data: sheet.set(rows), findings: new Findings(sheet.locate, faults) }
}

function groupBy(rows: SheetRow[], keyOf: (row: SheetRow, index: number) => unknown): SheetRow[][] {
  const groups = new Map<unknown, SheetRow[]>()
  for (const [index, row] of rows.entries()) {
    const key = keyOf(row, index)
    if (!groups.get(key)?.push(row)) groups.set(key, [row])
  }
  return [...groups.values()]
}

/** A row that only tells of its group or subgroup is none. */
const isRule = ({ rule, check, message }: SheetRow) => Boolean(rule ?? check ?? message)

const levelsOf = ({ subgroup }: SheetRow) => (subgroup?.text ?? '').split('/').map(foldName).filter(Boolean)

class Sheet {
  private readonly cells = new Map<string, Cell>()

  constructor(private readonly faults: Fault[]) {}

  readonly locate: Locate = (path, expression) => {
    const cell = this.cells.get(JSON.stringify(path))
    if (!cell) return path.length > 0 ? this.locate(path.slice(0, -1)) : {}
    const marked = expression && { line: expression.text.replace(/\s/g, ' '), ...expression.place }
    return { excerpt: { ...excerptOf(cell), ...marked }, expression }
  }

  set(rows: SheetRow[]) {
    // An empty cell continues the group above, as a merged one does.
    let name = DEFAULT_GROUP
    const groups = groupBy(rows, (row) => {
      name = row.group?.text ?? name
      return foldName(name.normalize('NFKC')).replace(/\.$/, '')
    })
    return {
      version: this.place(['version'], this.only(rows, 'version')),
      groups: groups.map((own, index) => this.group(own, ['groups', index])),
    }
  }

  private group(rows: SheetRow[], path: Path) {
    const [first] = rows
    this.place(path, first.group ?? Object.values(first)[0])
    return {
      id: first.group?.text ?? DEFAULT_GROUP,
      validFrom: this.place([...path, 'validFrom'], this.only(rows, 'valid from')),
      validUntil: this.place([...path, 'validUntil'], this.only(rows, 'valid until')),
      dependsOn: this.entries(rows, 'depends on', [...path, 'dependsOn']),
      onPass: this.entries(rows, 'on pass', [...path, 'onPass']),
      onFail: this.entries(rows, 'on fail', [...path, 'onFail']),
      ...this.combination(rows, this.only(rows, 'logic'), path, 0),
    }
  }

  private combination(rows: SheetRow[], logic: Cell | undefined, path: Path, depth: number): object {
    const needs = logics.get(foldName(logic?.text ?? 'all'))
    if (logic && !needs) this.faults.push(faultIn(logic, `expected all or any, but found ${quoted(logic.text)}`))
    const stray = rows.find((row) => row['subgroup logic'] && levelsOf(row).length === 0)?.['subgroup logic']
    if (stray) this.faults.push(faultIn(stray, 'the row names no subgroup', 'Name it on each of its rows.'))

    const members = rows.filter((row) => isRule(row) || levelsOf(row).length > depth)
    const items = groupBy(members, (row, index) => levelsOf(row)[depth] ?? index).map((own, index) => {
      const at = [...path, needs ?? 'all', index]
      if (levelsOf(own[0]).length === depth) return this.rule(own[0], at)
      this.place(at, own[0].subgroup)
      const direct = own.filter((row) => levelsOf(row).length === depth + 1)
      return this.combination(own, this.only(direct, 'subgroup logic'), at, depth + 1)
    })
    return { [needs ?? 'all']: items }
  }

  private rule(row: SheetRow, path: Path) {
    this.place(path, row.rule ?? row.check ?? row.message)
    const cells = { id: row.rule, check: row.check, message: row.message, passMessage: row['pass message'] }
    return Object.fromEntries(Object.entries(cells).map(([key, cell]) => [key, this.place([...path, key], cell)]))
  }

  /** Dependencies or actions. Any row of the group may add some, or repeat them. */
  private entries(rows: SheetRow[], heading: 'depends on' | 'on pass' | 'on fail', path: Path) {
    const entries = new Map<string, string>()
    for (const cell of rows.flatMap((row) => row[heading] ?? [])) {
      for (const [name, value] of heading === 'depends on' ? dependenciesIn(cell) : this.actionsIn(cell)) {
        if (!entries.has(name)) this.place([...path, name], cell)
        else if (entries.get(name) !== value) this.faults.push(faultIn(cell, `${name} is already ${entries.get(name)}`))
        entries.set(name, value)
      }
    }
    return Object.fromEntries(entries)
  }

  private actionsIn(cell: Cell): string[][] {
    const written = (cell.text.match(statements) ?? []).filter((text) => text.trim() !== '')
    const actions = written.map((text) =>
      assignment
        .exec(text)
        ?.slice(1)
        .filter((part) => part !== undefined),
    )
    if (actions.includes(undefined))
      this.faults.push(faultIn(cell, 'expected column = expression', 'Part several with ;'))
    return actions.flatMap((action) => (action ? [action.map((part) => part.trim())] : []))
  }

  /** The cell of a setting that any of the rows may give. */
  private only(rows: SheetRow[], heading: Heading): Cell | undefined {
    const [first, ...others] = rows.flatMap((row) => row[heading] ?? [])
    const other = others.find(({ text }) => foldName(text) !== foldName(first.text))
    if (other) this.faults.push(faultIn(other, `${heading} is already ${first.text}`, `That is at ${first.where}.`))
    return first
  }

  private place(path: Path, cell: Cell | undefined): string | undefined {
    if (cell) this.cells.set(JSON.stringify(path), cell)
    return cell?.text
  }
}

function dependenciesIn({ text }: Cell): string[][] {
  const parts = text.split(/[,;\n]/).filter((part) => part.trim() !== '')
  return parts.map((part) => {
    const [, group, outcome = 'passed'] = dependency.exec(part.trim()) as RegExpExecArray
    return [group, foldName(outcome)]
  })
}

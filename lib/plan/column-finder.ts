import { Fault, type FaultDetails } from '../component/errors.js'
import { type Column, namesOf, type Schema } from '../component/schema.js'
import { type Batch, columnOf } from '../data/batch.js'
import { foldName, namesMatching } from '../data/names.js'
import { cellsNamed } from '../data/spellings.js'
import { type NaturalType, type Notation, plainNotation } from '../data/types.js'
import { repeated } from '../data/vector.js'
import type { BoundColumn } from '../expression/scope.js'
import { hintForColumn } from './column-hint.js'
import { messageColumn, originColumn } from './origin-columns.js'
import type { Setting } from './setting.js'

/** When sources disagree about a column, the one that comes first here stands. */
const naturalRanks: NaturalType[] = ['decimal', 'int', 'timestamp', 'date', 'text']

/** Resolves the column names that one stage uses. */
export class ColumnFinder {
  constructor(
    private readonly stage: string,
    private readonly schema: Schema,
    private readonly setting: Setting,
  ) {}

  has(name: string): boolean {
    return namesMatching(name, namesOf(this.schema)).length > 0
  }

  describe(name: string): Column | undefined {
    return this.schema.columns.find((column) => column.name === name)
  }

  find(name: string, details: FaultDetails): BoundColumn {
    const names = namesOf(this.schema)
    const matches = namesMatching(name, names)
    if (matches.length > 1) {
      throw new Fault(`${name} could be ${matches.join(' or ')}`, { ...details, hint: 'Spell it exactly.' })
    }
    const column = this.describe(matches[0])
    if (this.schema.openAt) this.setting.inquiry.fieldsNamed.add(column?.name ?? name)
    if (column?.presumed) this.presume(column.name, details)
    if (column) return { ...this.bound(column), checkField: (path) => this.checkField(column, path, details) }

    const hidden = this.hidden(foldName(name))
    if (hidden) return hidden
    if (!this.schema.openAt || namesMatching(name, this.schema.removed ?? []).length > 0) {
      throw new Fault(`unknown column ${name}`, { ...details, hint: hintForColumn(name, names) })
    }
    for (const source of this.schema.openAt) {
      const known = this.setting.knowledge.get(source)
      if (known && !known.complete && !known.searched.includes(name)) this.setting.inquiry.ask(source).fields.add(name)
    }
    this.presume(name, details)
    return this.bound({ name, type: 'json' })
  }

  private presume(name: string, details: FaultDetails): void {
    const openAt = this.schema.openAt ?? []
    this.setting.inquiry.presumptions.push({ name, openAt, details: { ...details, stage: this.stage } })
  }

  private checkField({ type, formerType, copies = [] }: Column, path: readonly string[], details: FaultDetails): void {
    const { knowledge, inquiry } = this.setting
    const sources = copies.map(({ stage }) => stage)
    if (type !== 'json' || formerType || path.length === 0 || !sources.every((source) => knowledge.has(source))) return
    const findings = copies.map(({ stage, column }) => {
      const name = [column, ...path].join('.')
      const finding = knowledge.get(stage)?.nested.get(name)
      if (!finding) inquiry.ask(stage).nested.set(name, [column, ...path])
      inquiry.fieldsNamed.add(name)
      return { name, ...finding }
    })
    const { name, nearest } = findings.find(({ nearest }) => nearest) ?? {}
    if (!name || !nearest || findings.some(({ isFound }) => isFound)) return
    const isInsideSlip = inquiry.slips.some((slip) => name.startsWith(`${slip.name}.`))
    if (!isInsideSlip) inquiry.slips.push({ name, nearest, sources, details: { ...details, stage: this.stage } })
  }

  private hidden(name: string): BoundColumn | undefined {
    // A chunk's first line is known only once the chunks before it are done.
    if (name === '_line') this.setting.inquiry.mainThreadOnly.add(this.stage)
    const column = this.schema.hidden?.find((each) => each.name === name)
    if (!column) return originColumn(name)
    const vector = (batch: Batch) =>
      batch.hidden.get(name) ?? messageColumn(batch, column) ?? repeated(column.type, null, batch.size)
    return { name, type: column.type, notation: () => undefined, vector }
  }

  private bound(column: Column): BoundColumn {
    const { name, type, formerType } = column
    const vector = (batch: Batch) => (type === 'json' ? cellsNamed(batch, name) : columnOf(batch, name))
    return { name, type, formerType, vector, notation: () => notationOf(column, this.setting) }
  }
}

/** Asks each source of a column how its text is read, unless that is settled. */
export function notationOf({ origins }: Column, { knowledge, inquiry }: Setting): Notation | undefined {
  const notations = (origins ?? []).map(({ stage, column }) => {
    const settled = knowledge.get(stage)?.notations.get(column)
    if (!settled) inquiry.ask(stage).notations.add(column)
    return settled ?? plainNotation
  })
  const rank = ({ natural }: Notation) => naturalRanks.indexOf(natural)
  const [first] = notations.sort((a, b) => rank(a) - rank(b))
  return first && { ...first, mixed: notations.some(({ mixed, natural }) => mixed || natural !== first.natural) }
}

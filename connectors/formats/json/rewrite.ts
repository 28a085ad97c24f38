import type { Records } from '../../../lib/data/batch.js'
import type { ByteWriter } from '../../../lib/data/byte-writer.js'
import { skipSpace } from '../../../lib/data/json-scan.js'
import { MEMBER } from '../../../lib/data/json-shape.js'
import type { Vector } from '../../../lib/data/vector.js'
import { type Field, fieldFor } from './fields.js'
import { MemberIndex, memberStore } from './member-index.js'
import { writeFields } from './objects.js'

/** Apart from the decoder's, in which the batch's vectors may lie. */
const membersFor = memberStore()

export type JsonRecords = Required<Extract<Records, { kind: 'bytes' }>>

/** The key that a vector's cells have in these records, if they are still those cells. */
export const keyOf = (vector: Vector, { json }: JsonRecords): string | undefined =>
  vector.kind === 'spans' && vector.field?.of === json ? vector.field.key : undefined

/** What becomes of the members that have one key. */
interface Fate {
  /** Nothing, or the one field that takes their place. */
  fields: Field[]
  isUnchanged: boolean
  lastRow: number
}

/**
 * Writes changed records with their fields in each record's own order, which unlike the order of a batch's columns does
 * not depend on its other rows. A renamed or replaced field keeps its place, and new ones follow in the order of `rank`.
 */
export class Rewriter {
  private readonly index: MemberIndex
  /** By the key's number. */
  private readonly fates: Fate[] = []
  private readonly renamed = new Map<string, string>()
  private readonly added: Fate[] = []

  constructor(
    private readonly records: JsonRecords,
    private readonly columns: ReadonlyMap<string, Vector>,
    rank: (name: string) => number,
  ) {
    this.index = new MemberIndex(records.bytes, records.bytes.length, membersFor)
    const changed = [...columns].filter(([name, vector]) => keyOf(vector, records) !== name)
    for (const [name, vector] of changed.sort(([a], [b]) => rank(a) - rank(b))) {
      const key = keyOf(vector, records)
      if (key !== undefined && !columns.has(key) && !this.renamed.has(key)) this.renamed.set(key, name)
      this.added.push({ fields: [fieldFor(name, vector)], isUnchanged: false, lastRow: -1 })
    }
  }

  /** Appends a row's fields, and gives whether they differ from its record's. */
  write(out: ByteWriter, row: number): boolean {
    const { index } = this
    const { bounds } = this.records
    index.length = 0
    index.add(skipSpace(index.bytes, bounds[2 * row], bounds[2 * row + 1]), bounds[2 * row + 1], 0)
    let differs = false
    for (let at = 0; at < index.length; at += MEMBER) {
      const key = index.members[at]
      this.fates[key] ??= this.fateOf(index.names[key])
      differs ||= !this.fates[key].isUnchanged
      writeOnce(out, this.fates[key], row)
    }
    const { length } = out
    for (const fate of this.added) writeOnce(out, fate, row)
    return differs || out.length > length
  }

  private fateOf(key: string): Fate {
    const name = this.renamed.get(key) ?? key
    const vector = this.columns.get(name)
    const isUnchanged = vector !== undefined && keyOf(vector, this.records) === name
    const changed = isUnchanged ? undefined : this.added.find(({ fields }) => fields[0].name === name)
    return changed ?? { fields: vector ? [fieldFor(name, vector)] : [], isUnchanged, lastRow: -1 }
  }
}

function writeOnce(out: ByteWriter, fate: Fate, row: number): void {
  if (fate.lastRow !== row) writeFields(out, fate.fields, row)
  fate.lastRow = row
}
